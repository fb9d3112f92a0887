"""The `lmcourse` command. Each subcommand imports what it needs, so that help is quick."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from lmcourse.support.commands import Browser, Port, command_group, plain_errors, printable
from lmcourse.support.threads import use_one_thread

WORK_FOLDER = Path("~/lmcourse-work")
CourseFolder = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Your course folder. By default, the one you are in."),
]

app = command_group("A hands-on course on language modelling.")


@app.command()
def lab(
    folder: Annotated[Path, typer.Argument(metavar="DIR")] = WORK_FOLDER,
    port: Port = None,
    browser: Browser = True,
) -> None:
    """Copy the notebooks to a work folder, never over your work, and open JupyterLab there."""
    from lmcourse.student.lab import FIRST_NOTEBOOK, serve
    from lmcourse.student.work_folder import refresh

    folder = folder.expanduser().resolve()
    with plain_errors():
        added, news = refresh(folder)
    typer.echo(f"Your notebooks are in {folder}")
    if added:
        typer.echo(f"Added: {', '.join(added)}")
    for line in news:
        typer.echo(line)
    serve(folder, FIRST_NOTEBOOK if FIRST_NOTEBOOK in added else None, port, browser)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def hub(
    context: typer.Context,
    course: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For an instructor: their course folder.")
    ] = None,
) -> None:
    """Be one person's server, as a JupyterHub's Spawner.cmd. Other options go to Jupyter."""
    from lmcourse.student.hub import serve_instructor, serve_student

    with plain_errors():
        if course:
            serve_instructor(course.expanduser().resolve(), context.args)
        else:
            serve_student(WORK_FOLDER.expanduser().resolve(), context.args)


@app.command()
def lecture(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NN]...", help="Only these, such as 03 04.")
    ] = None,
    course: CourseFolder = None,
    corpus: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own text, for the count-based demos.")
    ] = None,
    copy: Annotated[
        Path | None,
        typer.Option("--print", metavar="FILE", help="Write a .pdf or .html to give out."),
    ] = None,
    notes: Annotated[bool, typer.Option("--notes", help="Print the speaker's notes too.")] = False,
    port: Port = None,
    browser: Browser = True,
) -> None:
    """Serve each chapter's lecture for a projector, or print it. It needs no network."""
    use_one_thread()
    os.environ["HF_HUB_OFFLINE"] = "1"  # no demo may reach for the network
    from lmcourse.lecture import pages, printing, server
    from lmcourse.lecture.chapter import find_chapters

    with plain_errors():
        chapters = find_chapters(course, names or ())
        if copy:
            printing.check_place(copy)
        sockets = [] if copy else server.reserve(port)
        typer.echo("Preparing the demos, so that nothing waits in class.")
        lectures = server.prepare(chapters, corpus, typer.echo)
        if copy:
            printing.write_copy(pages.paper_copy(lectures, notes), copy.expanduser())
            typer.echo(f"Wrote {copy}")
        else:
            server.serve(lectures, sockets, browser, typer.echo)


@app.command()
def site(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    course: CourseFolder = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NN", help="Only these chapters, such as 00-03.")
    ] = None,
    title: Annotated[str, typer.Option(help="At the top of every page.")] = "Language modelling",
) -> None:
    """Write the course as a static website, which checks answers in the reader's browser."""
    folder = folder.expanduser().absolute()
    with plain_errors():
        if not find_spec("autograder"):
            raise ValueError("A handout cannot make a site. Use the whole course.")
        if not (find_spec("mkdocs") and find_spec("material")):
            raise ValueError(
                "This needs MkDocs and its theme. In the course's folder, `python3 start.py "
                'lmcourse site DIR` installs them. Or run: pip install "mkdocs<2" mkdocs-material'
            )
        import autograder.website.site as website

        root = course and course.expanduser()
        website.make_site(folder, root, only or (), title, lambda line: typer.echo(printable(line)))
    typer.echo(f"Wrote {folder / 'index.html'}")
    typer.echo("To try it, run this in that folder: python3 -m http.server --bind 127.0.0.1")


@app.command()
def check(file: Path) -> None:
    """Run the visible tests on a saved notebook from a clean start, and list what is unanswered."""
    from lmcourse.student.saved_check import check_file

    with plain_errors():
        standing = check_file(file)
    typer.echo(standing.text())
    raise typer.Exit(0 if standing.passed else 1)


@app.command()
def audit(file: Path) -> None:
    """Train and audit the project's entry in a saved notebook, as the grader will, but on dev."""
    from lmcourse.student.saved_audit import audit_file

    with plain_errors():
        report = audit_file(file)
    typer.echo(printable(str(report)))
    raise typer.Exit(0 if report.passed else 1)


@app.command()
def progress(folder: Annotated[Path | None, typer.Argument(metavar="DIR")] = None) -> None:
    """Show what is done, left and optional in every notebook of a work folder."""
    from lmcourse.student.saved_check import progress_lines
    from lmcourse.student.work_folder import RECORD

    if folder is None:
        folder = Path() if Path(RECORD).exists() else WORK_FOLDER
    folder = folder.expanduser().resolve()
    with plain_errors():
        for line in progress_lines(folder):
            typer.echo(line)
