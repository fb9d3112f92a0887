"""`lmgrade handout --colab`: notebooks that set the course up from a handout, and show there."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_output

from autograder.course.folders import Course
from autograder.course.releasing import give_ids, notebook_bytes
from autograder.shipping.handout import handout_name, make_handout
from lmcourse.answers.colab_parts import colab_part
from lmcourse.support.atomic_files import replace_file
from lmcourse.support.notebook_file import id_from_text, stated_edition

_FIRST_CELL = Path(__file__).with_name("colab_cell.py")
_DRIVE = "/content/drive/"
_SVG_PICTURE = re.compile(r'<img\b[^<>]*\bsrc="data:image/svg\+xml[^<>]*>')
_TERMINAL_COMMAND = re.compile(r"(?m)^lmcourse (check|audit) ")
_CLEAN_START = "from lmcourse.student.progress import from_a_clean_start\n\nfrom_a_clean_start()"


def make_colab_handout(
    course: Course, names: Sequence[str], output: Path | None, address: str
) -> Path:
    """A folder with the usual handout, and beside it each notebook as Colab needs it."""
    handout = f"{handout_name(names)}.zip"
    address = _checked(address) + (handout if address.endswith("/") else "")
    folder = output or course.root / "handouts" / f"{handout_name(names)}-colab"
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file. With --colab, name a folder to write in.")
    if folder.resolve().is_relative_to(course.folder("source").resolve()):
        raise ValueError(f"{folder} is among the course's sources. Name another folder.")
    make_handout(course, names, folder / handout)
    for name in names:
        notebook = course.released(name)
        first = _first_cell(name, stated_edition(notebook), handout, address)
        notebook.cells = [first, *(new for cell in notebook.cells for new in _for_colab(cell))]
        # Colab knows a cell by the id in its metadata, and drops a cell whose id it has seen.
        give_ids(notebook, [cell.id for cell in notebook.cells])
        for cell in notebook.cells:
            cell.metadata["id"] = cell.id
        replace_file(folder / f"{name}.ipynb", notebook_bytes(notebook))
    return folder


def _checked(address: str) -> str:
    """Students run what comes from there, so nobody on the way may be able to change it."""
    parts = urlsplit(address)
    is_secure = parts.scheme == "https" or (parts.scheme, parts.hostname) == ("http", "127.0.0.1")
    is_usable = (is_secure and parts.hostname) or address.startswith(_DRIVE)
    if address and not (is_usable and address.isprintable()):
        raise ValueError(
            f"{address!r} is no address that Colab can use. Give one that starts with https://, "
            f"or a path in a shared drive, such as {_DRIVE}Shareddrives/NLP/."
        )
    return address


def _first_cell(name: str, edition: str, handout: str, address: str) -> NotebookNode:
    _, _, code = _FIRST_CELL.read_text("utf-8").partition("\n")
    setting = f"COURSE_ZIP = {json.dumps(address, ensure_ascii=False)}"
    code = code.replace('COURSE_ZIP = ""', setting, 1)
    call = f"_set_up({name!r}, {edition!r}, {handout!r})"
    return _form("Set the course up", f"{code}\n\n{call}")


def _for_colab(cell: NotebookNode) -> Iterator[NotebookNode]:
    """No text changes, so that a grader knows every line, whatever metadata is lost."""
    if cell.cell_type != "markdown":
        yield cell
        return
    if _SVG_PICTURE.sub("", cell.source).strip() or "nbgrader" in cell.metadata:
        yield cell
    yield from map(_diagram, _SVG_PICTURE.findall(cell.source))
    if _TERMINAL_COMMAND.search(cell.source):
        yield _form("On Colab, run this cell in place of the terminal", _CLEAN_START)


def _diagram(picture: str) -> NotebookNode:
    """Colab shows no SVG in a text cell. It does in an output, also in one that was saved."""
    shown = {"text/html": picture.replace("<img", '<img style="max-width:100%;height:auto"', 1)}
    cell = _form("Diagram", f"display({shown!r}, raw=True)")
    cell.outputs = [new_output("display_data", shown)]
    return cell


def _form(title: str, code: str) -> NotebookNode:
    folded = {"cellView": "form", "jupyter": {"source_hidden": True}}
    source = colab_part(title, code)
    cell: NotebookNode = new_code_cell(source, id=f"colab-{id_from_text(source)}", metadata=folded)
    return cell
