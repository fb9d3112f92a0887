"""A course's students: `roster.json` holds all their ids, and the gradebook their names."""

from dataclasses import asdict

from nbgrader.api import Student
from sqlalchemy import select

from autograder.course.folders import Course
from autograder.course.gradebook import open_gradebook
from autograder.students.listing import Listing
from autograder.students.people import Identity, People, Person
from lmcourse.support.records import load_record, save_record

ROSTER_FILE = "roster.json"


def load_people(course: Course) -> People:
    """With those who were added through nbgrader, or by a folder under submitted/."""
    known = {
        saved["id"]: Person(**saved | {"keys": [tuple(key) for key in saved["keys"]]})
        for saved in load_record(course.root / ROSTER_FILE).get("students", [])
    }
    with open_gradebook(course) as book:
        for student in book.db.scalars(select(Student)):
            name = " ".join(filter(None, [student.first_name, student.last_name]))
            keys = [("email", student.email), ("lms", student.lms_user_id)]
            known.setdefault(student.id, Person(student.id, name, [key for key in keys if key[1]]))
    return People([*known.values(), *(Person(id) for id in course.handed_in if id not in known)])


def save_people(course: Course, people: People) -> None:
    with open_gradebook(course) as book:
        entered = {student.id: student for student in book.db.scalars(select(Student))}
        for person in people.by_id.values():
            student = entered.get(person.id) or Student(id=person.id)
            if person.name != " ".join(filter(None, [student.first_name, student.last_name])):
                student.first_name, _, student.last_name = person.name.rpartition(" ")
            student.email = dict(person.keys).get("email", student.email)
            book.db.add(student)
        book.db.commit()
    save_record(course.root / ROSTER_FILE, {"students": list(map(asdict, people.by_id.values()))})


def enrol(people: People, roster: Listing) -> list[str]:
    """Add a roster's students to those already known, and say how that went."""
    listed = list(dict.fromkeys(roster.students.values()))
    before = len(people.by_id)
    unclear = []
    for identity, match in zip(listed, people.match_all(listed)):
        person = match.person or _listed_earlier(people, identity)
        can_stand_alone = any(kind != "participant" for kind, _ in identity.keys)
        is_namesake = match.by_name and not any(other.enrolled for other in match.candidates)
        if not person and match.candidates and not (can_stand_alone and is_namesake):
            ids = " or ".join(dict.fromkeys(other.id for other in match.candidates))
            unclear.append(f"  Left out {identity}, who may be {ids}. Add a username or an email.")
            continue
        person = person or people.add(identity)
        people.learn(person, identity, rename=True)
        person.enrolled = True
    added = len(people.by_id) - before
    count = f"The roster lists {len(listed)} students, of whom {added} are new."
    return [count, *unclear, *roster.encoding_notice()]


def take_teams(people: People, roster: Listing) -> None:
    if roster.column_of("team") is not None:
        teams = roster.values_of("team", people)
        for person in people.by_id.values():
            person.team = teams.get(person.id, "")


def _listed_earlier(people: People, identity: Identity) -> Person | None:
    """A student in two sections has two rows."""
    holders = people.match(identity).candidates
    return next((person for person in holders if set(identity.keys) & set(person.keys)), None)
