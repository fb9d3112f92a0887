import io
import os
import shutil
import tarfile
from unittest.mock import patch

import nbformat
import pytest
from typer.testing import CliRunner

from autograder.shipping.zips import zip_bytes
from autograder.website import runtime
from lmcourse.student.cli import app
from tests.support.notebooks import cell_named

EDITED = "02_chain_rule"
PICTURE = b"\x89PNG of the instructor's"


def empty_package(pin):
    """In place of a download. The editor then fails to load, and the plain boxes stay."""
    if pin.file.endswith(".whl"):
        return zip_bytes({"numpy/__init__.py": b""})
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name in filter(None, ["LICENSE", pin.module, *runtime._OF_PYODIDE]):
            archive.addfile(tarfile.TarInfo(f"package/{name}"))
    return buffer.getvalue()


def site_command(*arguments, code=0):
    with patch.dict(os.environ), patch.object(runtime, "downloaded", empty_package):
        done = CliRunner().invoke(app, ["site", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done.output


@pytest.fixture(scope="session")
def edited_course(new_course, tmp_path_factory):
    """With one chapter cut to its first exercise, and given prose, a demo and files of its own."""
    root = shutil.copytree(new_course, tmp_path_factory.mktemp("site") / "cours d'été")
    folder = root / "source" / EDITED
    notebook = nbformat.read(folder / f"{EDITED}.ipynb", 4)
    first = next(c for c in notebook.cells if c.id.endswith("-hidden"))
    written = [c for c in notebook.cells if "**Rubric" in c.source][0]
    kept = notebook.cells[: notebook.cells.index(first) + 1]
    notebook.cells = [c for c in kept if "demo" not in c.metadata.get("tags", [])]
    notebook.cells[0].source = "# 02 · Chains <b>& rules"
    cell_named(notebook, first.id.removesuffix("-hidden")).source += "\n    # Its cell ends here."
    prose = (
        "See ![our map](map.png), [the start](00_start_here.ipynb) and [what is to come]"
        "(03_markov_ngrams.ipynb).\n\n![far](https://example.org/far.png)<script>alert(1)</script>"
    )
    demos = [
        "from lmcourse import widgets\nprint(open('words.txt').read().upper())",
        'widgets.ask("underflow")',
        "print('The <result>')",
        f"print('Solved:', {first.id.removesuffix('-hidden')}(['a']))",
    ]
    notebook.cells += [written, nbformat.v4.new_markdown_cell(prose)]
    notebook.cells += [nbformat.v4.new_code_cell(d, metadata={"tags": ["demo"]}) for d in demos]
    nbformat.write(notebook, folder / f"{EDITED}.ipynb")
    (folder / "map.png").write_bytes(PICTURE)
    (folder / "words.txt").write_text("given words")
    (folder / "notes.txt").write_text("only for the instructor")
    return root


@pytest.fixture(scope="session")
def class_site(edited_course):
    """Of that chapter and the first, with no Python in it, and two folders down on its host."""
    folder = edited_course.parent / "host" / "~ada" / "term one"
    site_command(folder, "--course", edited_course, "--only", "00,02", "--title", "LM & <me>")
    return folder
