"""MkDocs and its Material theme put the navigation and the search around our pages."""

import io
import json
import os
import tempfile
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

from markdown.extensions.toc import nest_toc_tokens
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.plugins import BasePlugin
from mkdocs.structure.files import File
from mkdocs.structure.toc import get_toc

from autograder.shipping.zips import Files
from autograder.website.prose import Page
from autograder.website.templating import TEMPLATES

# The theme's page for a wrong address cannot know the site's sub-path, and nor can a map.
_UNUSED = ("404.html", "sitemap.xml", "assets/javascripts/lunr/", "assets/images/")
_PALETTES = [
    ("(prefers-color-scheme)", "default", "brightness-auto", "Switch to light"),
    ("(prefers-color-scheme: light)", "default", "brightness-7", "Switch to dark"),
    ("(prefers-color-scheme: dark)", "slate", "brightness-4", "Follow the system's theme"),
]


class _OurPages(BasePlugin):  # type: ignore[type-arg]
    """They are HTML already: MkDocs's Markdown is not that of a notebook."""

    def __init__(self, pages: Mapping[str, Page]) -> None:
        self._pages = pages

    def on_files(self, files: Any, /, *, config: Any) -> None:
        for path in self._pages:
            files.append(File.generated(config, _source_of(path), content=""))

    def on_page_content(self, html: str, /, *, page: Any, **_: Any) -> str:
        ours = self._pages[page.file.dest_uri]
        page.toc = get_toc(nest_toc_tokens([dict(heading) for heading in ours.headings]))
        return ours.html


def generated(
    title: str, sections: Mapping[str, Mapping[str, Page]], extra: Mapping[str, Any]
) -> Files:
    """The pages of the section with no name stand at the top. `extra` is for `theme/main.html`."""
    os.environ["NO_MKDOCS_2_WARNING"] = "1"  # we ask for MkDocs 1
    menus = {
        name: [{_short(page.title): _source_of(path)} for path, page in pages.items()]
        for name, pages in sections.items()
    }
    with tempfile.TemporaryDirectory(prefix="lmcourse-") as scratch:
        sources, built = Path(scratch, "sources"), Path(scratch, "built")
        sources.mkdir()
        settings = {
            "site_name": escape(title),
            "docs_dir": str(sources),
            "site_dir": str(built),
            "use_directory_urls": False,
            "nav": [*menus.pop(""), *({name: menu} for name, menu in menus.items())],
            "theme": _theme(),
            "extra": {**extra, "generator": False},
        }
        config = load_config(io.StringIO(json.dumps(settings, ensure_ascii=False)))
        config.plugins["ours"] = _OurPages({k: v for s in sections.values() for k, v in s.items()})
        config.plugins.on_startup(command="build", dirty=False)
        build(config)
        paths = {path.relative_to(built).as_posix(): path for path in built.rglob("*.*")}
        return {
            name: path.read_bytes()
            for name, path in paths.items()
            if not (name.startswith(_UNUSED) or name.endswith(".map"))
        }


def _theme() -> dict[str, Any]:
    return {
        "name": "material",
        "custom_dir": str(TEMPLATES / "theme"),
        "font": False,  # which would come from another host
        "favicon": "icon.svg",
        "icon": {"logo": "material/book-open-variant"},
        "features": ["navigation.footer", "navigation.sections"],
        "palette": [
            {
                "media": media,
                "scheme": scheme,
                "primary": "custom",
                "accent": "custom",
                "toggle": {"icon": f"material/{icon}", "name": name},
            }
            for media, scheme, icon, name in _PALETTES
        ],
    }


def _short(title: str) -> str:
    """A chapter's name, without the question that follows it."""
    return title.partition(": ")[0]


def _source_of(path: str) -> str:
    return path.removesuffix(".html") + ".md"
