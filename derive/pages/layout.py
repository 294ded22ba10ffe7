"""The templates, and what they may call."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from derive.explain.explanation import NO_CHAIN
from derive.explain.text import typeset
from derive.judge.verdict import Verdict
from derive.pages.mathml import maths, relation, worded
from derive.pages.values import condition, phrase, value
from derive.report.excerpt import excerpt
from derive.report.tally import counted

_SIGNS = {
    Verdict.PROVED: "✓",
    Verdict.TESTED: "≈",
    Verdict.REFUTED: "✗",
    Verdict.SUSPECT: "!",
    Verdict.GIVEN: "·",
    Verdict.UNCHECKED: "?",
}


def rendered(template: str, **values: object) -> Markup:
    return Markup(_environment().get_template(template).render(**values))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("derive.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for each in (maths, relation, worded, value, phrase, condition, typeset, counted):
        environment.filters[each.__name__] = each
    folder = files("derive.pages") / "templates"
    style, script = (Markup((folder / name).read_text("utf-8")) for name in ("page.css", "page.js"))
    digest = b64encode(sha256(script.encode()).digest()).decode()
    environment.globals.update(
        style=style, script=script, script_digest=digest, SIGNS=_SIGNS, NO_CHAIN=NO_CHAIN
    )
    environment.globals["excerpt"] = excerpt
    return environment
