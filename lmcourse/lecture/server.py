"""Voilà on loopback, with the lecture's template."""

import importlib.util
import json
import os
from pathlib import Path
from typing import Any

from lmcourse import widgets
from lmcourse.corpora.senses import load_senses
from lmcourse.lecture import material
from lmcourse.support.locations import NOTEBOOKS

PAGES = NOTEBOOKS / "lecture"
_SHARE = Path(__file__).with_name("share")


def pages() -> list[dict[str, Any]]:
    """Each page's file, title and whether it can be shown here, in lecture order."""
    has_torch, found = importlib.util.find_spec("torch") is not None, []
    for path in sorted(PAGES.glob("*.ipynb")):
        notebook = json.loads(path.read_bytes())
        title = "".join(notebook["cells"][0]["source"]).splitlines()[0].lstrip("# ")
        is_ready = has_torch or not notebook["metadata"]["lmcourse"].get("torch")
        found.append({"file": path.name, "title": title, "ready": is_ready})
    return found


def prepare(corpus: Path | None) -> None:
    """Check the text, and fill the caches, so that no page has to wait or fail in class."""
    if not pages():
        raise FileNotFoundError("A handout has no lecture pages. Use the full course for those.")
    os.environ[material.CORPUS_VARIABLE] = str(corpus.expanduser().absolute()) if corpus else ""
    widgets.guessing_game(material.models()["Unigram"], material.corpus().dev)
    material.merges()
    material.samples()
    load_senses()


def serve(port: int | None, browser: bool) -> None:
    """Run until it is stopped with Ctrl-C."""
    from traitlets.config import Config
    from voila.app import Voila

    others = os.environ.get("JUPYTER_PATH")
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [str(_SHARE), others]))
    # Small products are quicker on one thread, and no page may reach for the network.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ["HF_HUB_OFFLINE"] = "1"
    config, listed = Config(), pages()
    config.Voila.ip, config.Voila.open_browser = "127.0.0.1", browser
    config.Voila.tornado_settings = {"jinja_template_vars": {"pages": listed}}
    if port:
        config.Voila.port, config.Voila.port_retries = port, 0
    config.VoilaConfiguration.template, config.VoilaConfiguration.classic_tree = "lecture", True
    config.VoilaConfiguration.resources = {"pages": listed}
    config.VoilaConfiguration.show_tracebacks = True
    config.VoilaConfiguration.extension_allowlist = [
        "@jupyter-widgets/jupyterlab-manager",
        "@voila-dashboards/widgets-manager8",
    ]
    # A page that is closed ends its own kernel. This is for those that could not.
    config.MappingKernelManager.cull_idle_timeout = 600
    config.AsyncMappingKernelManager.cull_idle_timeout = 600
    Voila.launch_instance([str(PAGES)], config=config)
