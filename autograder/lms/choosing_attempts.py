"""`lmgrade attempts`: list a student's attempts, and make any of them count."""

from autograder.course.folder_contents import work_files
from autograder.course.folders import Course
from autograder.lms.filing import problem_of
from autograder.students.attempts import Attempt, attempts_of, make_count
from autograder.students.roster import load_people


def list_attempts(course: Course, name: str, student: str) -> list[str]:
    lines = []
    for number, attempt in enumerate(attempts_of(course, student, name), start=1):
        files = ", ".join(path.name for path in work_files(attempt.folder)[:5])
        state = "counts" if attempt.counts else ""
        lines.append(f"{number:>2}  {state:<6}  {_when(course, attempt):<16}  {files}")
        lines.append(f"{'':12}in {attempt.folder}")
        if problem := problem_of(course, name, attempt.folder):
            lines.append(f"{'':12}It cannot be graded. {problem}")
    return lines or [f"{student} has handed in nothing for {name}."]


def use_attempt(course: Course, name: str, student: str, number: int) -> list[str]:
    """A team's attempt then counts for all its members."""
    with course.locked():
        attempts = attempts_of(course, student, name)
        if not 1 <= number <= len(attempts):
            raise ValueError(
                f"{student} has {len(attempts)} attempts. Leave out --use to see them."
            )
        chosen = {student: attempts[number - 1]}
        for other in load_people(course).by_id if chosen[student].receipt.team else []:
            for attempt in attempts_of(course, other, name):
                if attempt.shared_as == chosen[student].shared_as:
                    chosen.setdefault(other, attempt)
        for member, attempt in chosen.items():
            make_count(course, member, name, attempt)
    return [f"Attempt {number} counts for {', '.join(chosen)}. Now run `lmgrade grade {name}`."]


def _when(course: Course, attempt: Attempt) -> str:
    return course.calendar.show(attempt.time) or ("late" if attempt.receipt.late else "no time")
