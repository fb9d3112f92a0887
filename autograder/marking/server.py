"""`lmgrade mark`: the server of the marking page."""

import asyncio
import gc
import ipaddress
import secrets
import socket
import webbrowser
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.web import Application, HTTPError, RequestHandler

from autograder.marking.desk import Desk
from autograder.marking.handlers import Action, NoLink, Page, Site, Team
from autograder.marking.markers import INSTRUCTOR
from autograder.marking.queue import waiting_queues
from autograder.marking.views import Views
from lmcourse.support.listening import listening

_USUAL_PORTS = range(8970, 9000)  # the first that is free, so that links outlast a restart
_MAX_REQUEST = 1_000_000  # bytes


class OneTimeEntry(RequestHandler):
    """Other users can read a browser's command line, so the link itself is never put on it."""

    def initialize(self, unused: list[str]) -> None:
        self._unused = unused

    def get(self) -> None:
        if not self._unused:
            raise HTTPError(403)
        self.redirect(self._unused.pop())


def serve(
    desk: Desk,
    new_markers: Sequence[str],
    host: str,
    port: int | None,
    browser: bool,
    say: Callable[[str], None],
) -> None:
    """Until Ctrl-C."""
    with desk.writing():
        for name in (INSTRUCTOR, *new_markers):
            desk.markers.add(name)
    sockets = listening(host, [port] if port else _USUAL_PORTS, "Give another --port or --host.")
    say(_what_waits(desk))
    address = _address(host, sockets[0].getsockname()[1])
    tokens = desk.markers.tokens()
    entry = f"/start-{secrets.token_hex(20)}"
    desk.book.db.rollback()
    site = {"site": Site(desk, Views(desk))}
    routes: list[Any] = [
        (entry, OneTimeEntry, {"unused": [f"/{tokens[INSTRUCTOR]}/"] if browser else []}),
        (r"/(\w+)/do/(\w+)", Action, site),
        (r"/(\w+)/team", Team, site),
        (r"/(\w+)/([\w.]*)", Page, site),
        (r"/.*", NoLink, site),
    ]

    gc.freeze()  # or a collection would walk the whole class's work while a marker waits

    async def run() -> None:
        application = Application(routes, log_function=lambda _: None)  # a log would hold links
        HTTPServer(application, max_body_size=_MAX_REQUEST).add_sockets(sockets)
        say(f"Your link: {address}/{tokens.pop(INSTRUCTOR)}/")
        for name, token in tokens.items():
            say(f"For {name}: {address}/{token}/")
        if not ipaddress.ip_address(sockets[0].getsockname()[0]).is_loopback:
            say("Other machines can reach this, unencrypted. Use it on a network that you trust.")
        say("Every mark is saved as it is given. Stop with Ctrl-C.")
        if browser:
            await asyncio.to_thread(webbrowser.open, address + entry)
        await asyncio.Event().wait()

    with suppress(KeyboardInterrupt):
        asyncio.run(run())


def _what_waits(desk: Desk) -> str:
    """Lining the answers up here also keeps the first page from waiting for it."""
    queues = waiting_queues(desk, holder="")
    count, different = sum(len(q.waiting) for q in queues), sum(q.different for q in queues)
    return f"{desk.name}. Answers that wait: {count}. Different ones: {different}."


def _address(host: str, port: int) -> str:
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
