"""Random terms. After each step, all that shows a grade agrees with expected_grades.py."""

import re
from copy import deepcopy
from datetime import datetime, timedelta
from functools import cache
from random import Random

import pytest

from autograder.simulation.damage import FILE
from tests.support.commands import run
from tests.support.grading import NAME, WRITTEN, cell, editing_source
from tests.support.killing import killed_at
from tests.support.term import forget_judges, work
from tests.term.expected_grades import Course, Points, Student, Work

STUDENTS, STEPS = ["a", "b", "c"], 45
START, DUE = datetime(2026, 8, 31), datetime(2026, 9, 1, 23, 59)
ANSWERS = ["", "Sparse data, and truncation.", "No idea"]
HARMLESS = [lambda raw: raw, lambda raw: raw.decode().encode("utf-16")]
RUINOUS = [lambda raw: raw[:9000], lambda raw: b"", lambda raw: b"%PDF-1.7"]


@cache
def notebook(written, is_prune_right):
    return work(**{WRITTEN: written}, **({} if is_prune_right else {"prune": ""}))


class Play:
    """Each step does one thing to the real course, and the same to the expected one."""

    def __init__(self, term, seed):
        self.term, self.rng, self.downloads = term, Random(seed), []
        self.expected = Course({id: Student() for id in STUDENTS}, DUE)
        self.hours = self.rng.sample(range(120), 120)
        self.is_doomed = False
        term.run("roster", term.file("\n".join(["username", *STUDENTS])))
        term.run("due", "03", DUE, "--per-day", 10)

    def do(self, command, effect):
        """If it is doomed, it is first killed part of the way, and then run again."""
        before = deepcopy(self.expected)
        effect()
        if self.is_doomed:

            def in_a_fork():
                forget_judges()
                command()

            killed_at(self.rng.randrange(12), in_a_fork, self.term.root)
            for id, shown in self.shown().items():
                assert shown in (None, before.finals()[id], self.expected.finals()[id])
        command()

    def hand_in(self):
        chosen = self.rng.sample(STUDENTS, self.rng.randint(1, 2))
        self.downloads.append([self._upload(id) for id in chosen])
        self._take(self.downloads[-1])

    def import_again(self):
        if self.downloads:
            self._take(self.rng.choice(self.downloads))

    def choose_attempt(self):
        id, student = self.rng.choice(list(self.expected.students.items()))
        if usable := [time for time, each in student.attempts.items() if each.can_be_graded]:
            time = self.rng.choice(usable)
            number = sorted(student.attempts).index(time) + 1
            self.do(
                lambda: self.term.run("attempts", "03", id, "--use", number),
                lambda: setattr(student, "counting", time),
            )

    def grade(self):
        command = self.rng.choice(["grade", "grade", "regrade"])
        self.do(lambda: self.term.run(command, "03"), self.expected.grade)

    def dry_run(self):
        self.term.run("regrade", "03", "--dry-run")

    def mark(self):
        for id, student in self.expected.students.items():
            shown, points = student.graded or (None, None)
            if shown and shown.can_be_graded and shown.written and self.rng.random() < 0.8:
                given = self.rng.randint(0, 2 * points.written) / 2
                self.term.mark(id, given)
                student.mark(given)

    def edit(self):
        points = self.expected.points = self.rng.choice([Points(), Points(2, 4), Points(3, 6)])
        with editing_source(self.term.root) as source:
            source["cells"][0]["source"] += " Good luck."
            cell(source, WRITTEN)["metadata"]["nbgrader"]["points"] = points.written
            cell(source, "prune-hidden")["metadata"]["nbgrader"]["points"] = points.prune - 1

    def move_deadline(self):
        id, until = self.rng.choice([None, *STUDENTS]), DUE + timedelta(self.rng.randint(-1, 3))
        self.term.run("due", "03", until, *(["--student", id] if id else []))
        if id:
            self.expected.students[id].extension = until
        else:
            self.expected.due = until

    def nbgrader(self):
        command = self.rng.choice(["autograde", "generate_feedback", "generate_assignment"])
        run("nbgrader", command, NAME, "--force", cwd=self.term.root)
        if command == "autograde":
            self.expected.grade()
        elif command == "generate_feedback":
            assert self.term.pages_as_they_are() == self.term.pages()

    def kill(self):
        self.is_doomed = True
        self.rng.choice([self.hand_in, self.grade, self.grade, self.choose_attempt])()
        self.is_doomed = False

    def shown(self):
        """Each student's final score, on which the four places must agree."""
        term = self.term
        exported = {id: row["final"] for id, row in term.rows().items()}
        sheet = {
            id: text.replace("old", "") for id, text in zip(STUDENTS, term.uploaded(*STUDENTS))
        }
        paged = dict.fromkeys(STUDENTS, "")
        for id, page in term.pages().items():
            if "not final" not in page and "no grade yet" not in page:
                paged[id], most = re.search(r"([\d.]+) of ([\d.]+) points", page).groups()
                assert float(most) == self.expected.points.most
        table = term.report().partition('id="students"')[2]
        rows = re.findall(r'"who">(\w+)</td>\s*<td.*?</td>\s*<td.*?>(.*?)</td>', table)
        assert exported == sheet == paged == {id: text.strip("–") for id, text in rows}
        return {id: float(text) if text else None for id, text in exported.items()}

    def check(self):
        finals = self.expected.finals()
        assert self.shown() == finals
        zeros = self.term.uploaded(*STUDENTS, options=["--missing-as-zero"])
        for (id, student), cell_text in zip(self.expected.students.items(), zeros):
            if finals[id] is None:
                assert cell_text == ("old" if student.attempts else "0")
            kept = self.term.root.glob(f"su[bp]*/{id}/{NAME}/**/*.ipynb")
            handed_in = [each.content for each in student.attempts.values()]
            assert sorted(path.read_bytes() for path in kept) == sorted(handed_in)

    def _upload(self, id):
        rng = self.rng
        written, is_right, is_whole = rng.choice(ANSWERS), rng.random() < 0.6, rng.random() < 0.7
        content = rng.choice(HARMLESS if is_whole else RUINOUS)(notebook(written, is_right))
        time = START + timedelta(hours=self.hours.pop())
        return id, time, Work(written, is_right, is_whole, content)

    def _take(self, uploads):
        files = {}
        for id, time, each in uploads:
            name = FILE if id == "a" else "renamed.ipynb"
            files[f"HW_{id}_attempt_{time:%Y-%m-%d-%H-%M-%S}_{name}"] = each.content

        def effect():
            for id, time, each in uploads:
                self.expected.students[id].hand_in(time, each)

        self.do(lambda: self.term.take(files), effect)


WEIGHTS = {
    Play.hand_in: 5,
    Play.grade: 6,
    Play.mark: 6,
    Play.kill: 2,
    Play.edit: 1.5,
    Play.choose_attempt: 1.5,
    Play.import_again: 1,
    Play.move_deadline: 1,
    Play.nbgrader: 1,
    Play.dry_run: 0.5,
}


@pytest.mark.parametrize(
    "seed", [pytest.param(seed, marks=[pytest.mark.full] * (seed > 0)) for seed in range(20)]
)
def test_whatever_happens_in_a_term_every_grade_is_the_expected_one(term, seed):
    play, finals = Play(term, seed), []
    drawn = play.rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS - len(WEIGHTS))
    steps = [*WEIGHTS, *drawn]
    play.hand_in()
    for step in [Play.grade, *play.rng.sample(steps, STEPS)]:
        step(play)
        print(step.__name__, play.expected.finals())  # the story, if this fails
        play.check()
        finals += [score for score in play.expected.finals().values() if score is not None]
    assert finals
