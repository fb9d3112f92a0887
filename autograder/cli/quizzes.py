"""The subcommand that makes quizzes."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.shared import course_at, say, say_all
from lmcourse.support.commands import plain_errors
from lmcourse.support.threads import use_one_thread

if TYPE_CHECKING:
    from autograder.quizzes.bank import Bank


def quiz(
    chapters: Annotated[
        list[str], typer.Argument(metavar="RANGE", help="Such as 03-05, or 04 07.")
    ],
    versions: Annotated[int, typer.Option(min=1, max=50, help="How many papers to make.")] = 2,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", help="The folder to write. By default, under quizzes/."
        ),
    ] = None,
    per_chapter: Annotated[
        int | None, typer.Option(min=1, help="The most questions from a chapter. By default, all.")
    ] = None,
    title: Annotated[
        str, typer.Option(help="The heading. Another title gives other numbers, as for a resit.")
    ] = "",
    from_submissions: Annotated[
        bool,
        typer.Option(
            "--from-submissions", help="Instead of papers, an oral sheet on each student's code."
        ),
    ] = False,
) -> None:
    """Make papers for a room without computers, with their keys, QTI and Moodle XML."""
    use_one_thread()
    from autograder.quizzes.bank import Bank

    with plain_errors():
        bank = Bank(course := course_at())
        if not (names := course.names_like(chapters)):
            raise ValueError("Name the chapters to ask about, such as 03-05.")
        for name in names:
            if not course.has_notebook(name):
                raise ValueError(f"There is no {course.source(name)}. Leave {name} out.")
        span = "-".join(dict.fromkeys(name.partition("_")[0] for name in (names[0], names[-1])))
        folder = output.expanduser() if output else course.root / "quizzes" / span
        if from_submissions:
            _write_sheets(bank, names, title or f"Oral check on {span}", folder)
        else:
            _write_papers(bank, names, title or f"Quiz on {span}", folder, versions, per_chapter)


def _write_papers(
    bank: "Bank", names: list[str], title: str, folder: Path, versions: int, most: int | None
) -> None:
    from autograder.quizzes.files import PAPER_FILES, paper_files, write_files
    from autograder.quizzes.papers import make_papers

    papers = make_papers(bank, names, title, versions, most)
    say_all(bank.remarks)
    if not papers:
        raise ValueError(f"No exercise of {', '.join(names)} gives a question. Add other chapters.")
    _say_moved(write_files(folder, paper_files(papers), PAPER_FILES))
    items = papers[0].items
    say(f"Questions: {len(items)}. Minutes: {papers[0].minutes}. Versions: {versions}.")
    say(f"Wrote paper-N.html and key-N.html for each, qti.zip and moodle.xml in {folder}")
    say("Print the papers. The other files hold the answers.")
    if shown := [item.topic.contract.id for item in items if item.code]:
        say(f"Set them after the deadlines: they show nearly right code for {', '.join(shown)}.")


def _write_sheets(bank: "Bank", names: list[str], title: str, folder: Path) -> None:
    from autograder.quizzes.files import ORAL_FILES, oral_files, write_files
    from autograder.quizzes.oral_sheets import make_sheets

    sheets, without = make_sheets(bank, names, title)
    if not sheets:
        raise ValueError(
            f"There is no graded code for {', '.join(names)}. Run `lmgrade import` and "
            "`lmgrade grade` first."
        )
    _say_moved(write_files(folder, oral_files(title, sheets), ORAL_FILES))
    say(f"Sheets: {len(sheets)}. Each student's is in {folder / 'oral'}")
    say("Beside that folder, oral-sheets.html has them all to print, and oral-key.html is yours.")
    if without:
        say(f"With no graded code, and so no sheet: {', '.join(each.id for each in without)}.")


def _say_moved(shelf: Path | None) -> None:
    if shelf:
        say(f"Another quiz was in that folder. It is now in {shelf}")
