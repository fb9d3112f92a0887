"""`lmcourse site`, from the chapters to the folder."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from autograder.course.folders import Course
from autograder.course.names import names_like
from autograder.course.settings import SEED_FILE, course_root, load_config
from autograder.shipping.course_check import check_course
from autograder.shipping.zips import Files
from autograder.upgrading import bring_up_to_date
from autograder.website.chapter_page import chapter_page
from autograder.website.chapters import Chapter, chapters_of, our_chapters
from autograder.website.demos import Say, shown_by
from autograder.website.generator import generated
from autograder.website.manual import manual
from autograder.website.prose import Page
from autograder.website.runtime import Runtime
from autograder.website.site_folder import check_folder, write_site
from autograder.website.templating import render
from lmcourse import widgets
from lmcourse.lecture.pages import STATIC as OF_LECTURES
from lmcourse.support.locations import CHAPTERS
from lmcourse.widgets.look import STYLE

_STATIC = Path(__file__).with_name("static")


def make_site(folder: Path, root: Path | None, only: Sequence[str], title: str, say: Say) -> None:
    """Of the course at `root` or the one that we stand in, or else of ours and its whole manual."""
    with suppress(FileNotFoundError):
        root = root or course_root(Path())
    course = _opened(course_root(root), say) if root else None
    private = list(map(course.folder, ["source", "submitted"])) if course else []
    check_folder(folder, [CHAPTERS, *private, *folder.glob(SEED_FILE)])
    chapters = _of_course(course, only) if course else _ours(only)
    say(f"Making the site of {course.root if course else 'the course as it is published'}.")
    say("Gathering Python for the browser. The first time downloads 13 MB.")
    runtime = Runtime()
    scripts, files = _scripts()
    names = [chapter.name for chapter in chapters]
    pages = {}
    for chapter, shown in zip(chapters, shown_by(chapters, say)):
        setup = {}
        if chapter.is_answerable:
            archives = {"packages": runtime.packages, "folder": runtime.add_chapter(chapter)}
            setup = {"pyodide": runtime.pyodide, **archives}
        pages[f"{chapter.name}.html"], its_files = chapter_page(chapter, shown, names, setup)
        files |= its_files
    manual_pages, pictures = manual(names, is_whole=course is None)
    home = Page("Home", render("home.html", title=title, chapters=chapters, quote=quote))
    sections = {"": {"index.html": home}, "Chapters": pages, "Manual": manual_pages}
    extra = {"scripts": scripts, "modules": runtime.modules}
    files |= generated(title, sections, extra) | runtime.files | pictures
    if to_read := [chapter.name for chapter in chapters if not chapter.is_answerable]:
        say(f"To be read only, as their exercises need more than numpy: {', '.join(to_read)}")
    write_site(folder, files | {".nojekyll": b""})


def _opened(root: Path, say: Say) -> Course:
    for line in bring_up_to_date(root, asking=False):
        say(line)
    return Course(load_config(root))


def _of_course(course: Course, only: Sequence[str]) -> list[Chapter]:
    names = course.names_like(only) or list(filter(course.is_ours, course.names))
    if not names:
        raise ValueError(f"{course.root} has no notebook of this course. Run `lmgrade init` on it.")
    check_course(course, names)
    return chapters_of(course, names)


def _ours(only: Sequence[str]) -> list[Chapter]:
    chapters = {chapter.name: chapter for chapter in our_chapters()}
    return [chapters[name] for name in names_like(list(chapters), only) or chapters]


def _scripts() -> tuple[str, Files]:
    """In a folder that is named for their content, so that no cache can mix two editions."""
    paths = [*_STATIC.glob("*.*"), *Path(widgets.__file__).parent.glob("view.[cj]s*")]
    files = {path.name: path.read_bytes() for path in sorted(paths)}
    files["math.ttf"] = OF_LECTURES["math.ttf"].read_bytes()
    files["widgets.css"] = re.sub(r"</?style>", "", STYLE).encode()
    folder = f"scripts/{hashlib.sha256(repr(files).encode()).hexdigest()[:12]}"
    return folder, {f"{folder}/{name}": content for name, content in files.items()}
