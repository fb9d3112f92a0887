"""The marking server's requests. Every address starts with the secret of a marker's link."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from jinja2 import Environment
from sqlalchemy.exc import DatabaseError
from tornado.web import HTTPError, RequestHandler

from autograder.books.rubrics import MAX_ITEMS, Item
from autograder.course.folder_contents import readable_name
from autograder.marking.claims import SHEET
from autograder.marking.desk import Desk
from autograder.marking.drafts import Draft, read_number
from autograder.marking.markers import INSTRUCTOR
from autograder.marking.sitting import Outcome, Place, Sitting
from autograder.marking.views import Views
from autograder.templating import templates_of
from lmcourse.support.prose import typed_prose

_STATIC = Path(__file__).with_name("static")
_TYPES = {".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src data:; connect-src 'self'; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_NO_LINK = "This needs your own link, and that one does not work. Ask the instructor for it."
_MAX_ITEM = 1000  # characters


@dataclass
class Site:
    desk: Desk
    views: Views

    @cached_property
    def templates(self) -> Environment:
        calendar = self.desk.course.calendar
        templates = templates_of("autograder.marking")
        templates.globals |= {"desk": self.desk, "name_of": self.views.name_of}
        templates.globals |= {"alias": self.desk.work.alias, "max_items": MAX_ITEMS}
        templates.filters["clock"] = lambda time: calendar.show(datetime.fromisoformat(time))
        templates.filters["file_name"] = lambda path: readable_name(path.name)
        return templates


class Handler(RequestHandler):
    def initialize(self, site: Site) -> None:
        self.site, self.desk = site, site.desk

    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        marker = self.desk.markers.owner_of(self.path_args[0])
        if marker is None:
            raise HTTPError(403)
        self.marker = marker

    def on_finish(self) -> None:
        self.desk.book.db.rollback()

    def log_exception(self, kind: Any, error: Any, traceback: Any) -> None:
        if not isinstance(error, HTTPError | ValueError | DatabaseError):
            super().log_exception(kind, error, traceback)

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details["exc_info"][1]
        said = "The server failed. Its terminal says why."
        if isinstance(error, HTTPError):
            said = _NO_LINK if status_code == 403 else f"{self._reason}."
        elif isinstance(error, DatabaseError):
            self.set_status(503)  # the page tries again
            said = f"The gradebook cannot be used just now ({error.orig})."
        elif isinstance(error, ValueError):
            self.set_status(400)
            said = str(error)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(said)

    def field(self, name: str) -> str:
        return self.get_argument(name, "", strip=False)

    def student(self) -> str:
        return self.desk.work.student(self.field("student"))

    def rendered(self, template: str, **values: Any) -> str:
        shared = {"marker": self.marker, "is_instructor": self.marker == INSTRUCTOR}
        shared |= {"names": self.field("names") == "1", "host": self.request.host}
        page = self.site.templates.get_template(template).render(shared | values)
        return page.encode(errors="replace").decode()


class NoLink(Handler):
    def prepare(self) -> None:
        raise HTTPError(403)


class Page(Handler):
    def get(self, token: str, page: str) -> None:
        views = self.site.views
        match page:
            case "":
                self.write(self.rendered("marking.html"))
            case "overview":
                self.write(self.rendered("overview.html", **views.overview()))
            case "answers":
                question = self.desk.question(self.field("question"))
                self.write(self.rendered("answers.html", **views.all_answers(question)))
            case "students":
                self.write(self.rendered("students.html", **views.class_list()))
            case "work":
                self.write(self.rendered("work.html", **views.whole_work(self.student())))
            case "document":
                self._send_document()
            case "marking.css" | "marking.js" | "lists.js":
                self.set_header("Content-Type", f"{_TYPES[Path(page).suffix]}; charset=utf-8")
                self.write((_STATIC / page).read_bytes())
            case _:
                raise HTTPError(404)

    def _send_document(self) -> None:
        """As a download, so that nothing in it runs as part of this site."""
        numbered = enumerate(self.desk.work.documents(self.student()), start=1)
        path = {str(number): path for number, path in numbered}.get(self.field("number"))
        if path is None:
            raise HTTPError(404)
        suffix = path.suffix if path.suffix.isascii() and path.suffix[1:].isalnum() else ""
        self.set_header("Content-Type", "application/octet-stream")
        file = f"{self.field('student')}-{self.field('number')}{suffix}"
        self.set_header("Content-Disposition", f'attachment; filename="{file}"')
        self.write(path.read_bytes())


class Team(Handler):
    def post(self, token: str) -> None:
        name, action = self.field("name"), self.field("action")
        if self.marker != INSTRUCTOR:
            raise ValueError("Only the instructor can change who marks.")
        with self.desk.writing():
            if action == "add":
                self.desk.markers.add(name)
            elif action == "withdraw" and name != INSTRUCTOR:
                self.desk.markers.withdraw(name)
            elif action == "recall":
                self.desk.claims.release(SHEET + name)
        self.redirect("overview#markers", status=303)


class Action(Handler):
    """The answer is sent only once all that the action wrote is on disk."""

    def post(self, token: str, action: str) -> None:
        sitting = Sitting(self.desk, self.marker, f"window {self.field('window')[:64]}")
        if action == "preview":
            self.write({"preview": typed_prose(self.field("comment"))})
            return
        with self.desk.writing():
            if action in ("hold", "leave"):
                sitting.hold(self._place() if action == "hold" else None)
                reply = {}
            else:
                reply = self._reply(sitting, self._outcome(sitting, action))
        self.write(reply)

    def _reply(self, sitting: Sitting, outcome: Outcome) -> dict[str, Any]:
        sitting.hold(outcome.place)
        values = self.site.views.screen(outcome, self.marker, sitting.window)
        screen = self.rendered("screen.html" if outcome.place else "finished.html", **values)
        return {"screen": screen, "said": outcome.said, "isTrouble": outcome.is_trouble}

    def _outcome(self, sitting: Sitting, action: str) -> Outcome:
        if action == "undo":
            return sitting.undo(int(self.field("step") or 0))
        if not self.field("student"):
            question = self.field("question")
            return sitting.first(self.desk.question(question) if question else None)
        place = self._place()
        ticked = tuple(map(int, self.get_arguments("item")))
        draft = Draft(ticked, self.field("typed"), self.field("comment"))
        unsaved = draft if self.field("changed") else None
        match action:
            case "save":
                shown = float(self.field("shown")) if self.field("shown") else None
                return sitting.save(place, self.field("version"), draft, shown)
            case "skip":
                return sitting.skip(place)
            case "rubric":
                version_before = self.desk.twins(place.question, place.student)[0].version
                outcome = sitting.change_rubric(place, self.field("rubric"), self._items(), unsaved)
                is_own_doing = self.field("version") == version_before
                return (
                    outcome
                    if is_own_doing or not unsaved
                    else replace(outcome, seen=self.field("version"))
                )
            case "keep":
                self.desk.keep_comment(place.question, draft.comment)
            case "forget":
                self.desk.keep_comment(place.question, self.field("kept"), is_wanted=False)
        return Outcome(place, draft=unsaved, seen=self.field("version") if unsaved else "")

    def _place(self) -> Place:
        question = self.desk.question(self.field("question"))
        return Place(question, self.student(), self.field("alone") == "1")

    def _items(self) -> list[Item]:
        """A row with neither text nor points is no item."""
        items = []
        rows = zip(*(self.get_arguments(f"item_{part}") for part in ("id", "text", "points")))
        for id, text, points in (row for row in rows if row[1] or row[2]):
            if not (text and points) or len(text) > _MAX_ITEM:
                raise ValueError(f"An item needs points, and up to {_MAX_ITEM:,} characters.")
            items.append(Item(int(id), text, read_number(points)))
        return items
