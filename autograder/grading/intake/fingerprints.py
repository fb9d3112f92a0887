"""For each cell that can be marked, a digest of all that a marker's judgement may rest on."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence

from autograder.grading.intake.answers import SubmittedWork
from lmcourse.answers.layout import squeezed
from lmcourse.support.notebook_file import Cell, joined_text


def answer_digests(work: SubmittedWork, files: Mapping[str, bytes]) -> dict[str, str]:
    assignment, answers = work.assignment, work.assignment.marked_for
    digests = {
        source_index: digest_of(list(_parts(work, source_index, files)))
        for source_index in set(answers.values())
    }
    return {
        assignment.cells[source_index].grade_id: digests[answer]
        for source_index, answer in answers.items()
    }


def notes_digest(work: SubmittedWork, files: Mapping[str, bytes], documents: str) -> str:
    """An answer may be no more than "see the end", so two are the same only if this is too."""
    by_hand = [cell for at, cell in work.answers.items() if at in work.assignment.graded]
    parts = [json.dumps(cell.outputs) for cell in by_hand if cell.outputs]
    for cell in (extra.cell for extra in work.extras):
        parts += [squeezed(cell.source), *_pictures(cell), json.dumps(cell.outputs)]
    parts += [hashlib.sha256(raw).hexdigest() for _, raw in sorted(files.items())]
    return digest_of([*parts, documents])


def digest_of(parts: Sequence[str]) -> str:
    return hashlib.sha256("\0".join(filter(None, parts)).encode()).hexdigest()[:16]


def without_layout(text: str, kind: str) -> str:
    return text.strip() if kind == "code" else squeezed(text)


def _parts(work: SubmittedWork, source_index: int, files: Mapping[str, bytes]) -> Iterator[str]:
    cell = work.assignment.cells[source_index]
    answer = work.answers.get(source_index)
    text = answer.source if answer else ""
    if exercise := next((e for e in work.assignment.exercises if e.answer == source_index), None):
        needed = work.code.needed(exercise.names, work.checked_at(exercise))
        own = [entry.statement.text for entry in needed if entry.origin == "own"]
        helpers = [each for each in own if each not in text]
        yield without_layout(text, "code")
        yield from helpers
        yield from _files_named("\n".join([text, *helpers]), files)
    elif answer:
        beside = [
            extra.cell for extra in work.extras if extra.after in (source_index - 1, source_index)
        ]
        yield without_layout(text, cell.kind)
        yield from _pictures(answer)
        yield from (part for each in beside for part in (squeezed(each.source), *_pictures(each)))
        yield from _files_named(text, files)
    else:  # the marker may find it anywhere
        elsewhere = work.placed if cell.is_task else work.extras
        for placed in (placed for placed in elsewhere if placed.is_own):
            yield squeezed(placed.cell.source)
            yield from _pictures(placed.cell)
        yield from (hashlib.sha256(raw).hexdigest() for _, raw in sorted(files.items()))


def _pictures(cell: Cell) -> Iterator[str]:
    for bundle in cell.attachments.values():
        encodings = bundle.values() if isinstance(bundle, dict) else [json.dumps(bundle)]
        yield from ("".join(joined_text(data).split()) for data in encodings)


def _files_named(text: str, files: Mapping[str, bytes]) -> Iterator[str]:
    for name, raw in sorted(files.items()):
        if name.rpartition("/")[2].partition(".")[0] in text.replace("%20", " "):
            yield hashlib.sha256(raw).hexdigest()
