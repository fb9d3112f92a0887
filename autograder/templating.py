"""Templates in which every value is escaped, for reports, quizzes and the marking page."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from autograder.course.spreadsheet_text import number_text
from lmcourse.support.prose import course_prose, typed_prose


def templates_of(package: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "number": lambda value: "–" if value is None else number_text(round(value, 2)),
        "prose": _with_code,
        "typed_prose": typed_prose,
        "course_prose": course_prose,
    }
    return environment


_kept_templates_of = cache(templates_of)


def render(package: str, template: str, **values: Any) -> bytes:
    """A whole file, from one of a package's `templates/`."""
    text = _kept_templates_of(package).get_template(template).render(values)
    return text.encode(errors="replace")


def _with_code(text: str) -> Markup:
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))
