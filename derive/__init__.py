"""A checker for mathematical derivations. Each name is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"
__all__ = [
    "CheckFailed",
    "Derivation",
    "Formula",
    "NoClosedForm",
    "Report",
    "Step",
    "Verdict",
    "check",
    "check_many",
    "closed_form",
]

_HOMES = {
    "CheckFailed": "api.report",
    "Derivation": "api.derivation",
    "Formula": "api.formula",
    "NoClosedForm": "judge.answer",
    "Report": "api.report",
    "Step": "document.step",
    "Verdict": "judge.verdict",
    "check": "api.checking",
    "check_many": "api.batch",
    "closed_form": "api.closed",
}
_SUBMODULES = ("results", "testing")

if TYPE_CHECKING:
    from derive.api.batch import check_many
    from derive.api.checking import check
    from derive.api.closed import closed_form
    from derive.api.derivation import Derivation
    from derive.api.formula import Formula
    from derive.api.report import CheckFailed, Report
    from derive.document.step import Step
    from derive.judge.answer import NoClosedForm
    from derive.judge.verdict import Verdict
else:

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return import_module(f"derive.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'derive' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"derive.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, *_SUBMODULES]
