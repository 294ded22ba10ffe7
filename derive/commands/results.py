"""`derive results`: each standard result proved, then held against its simulation."""

import json
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from math import isfinite
from typing import Any

from derive import Derivation
from derive.commands import Status, complain
from derive.report.formats import SCHEMA, record
from derive.report.progress import Progress
from derive.report.tally import Tally, counted
from derive.results import NAMES, result
from derive.results.result import Basis, Comparison, Result, Sizes
from numeric.results.simulator import Simulator

_BASIS_NOTES = {
    Basis.QUADRATURE: "no closed form; the moments in the formula are integrated numerically",
    Basis.LIMIT: "the value for very many points, which this sample only nears",
}


@dataclass(frozen=True)
class Outcome:
    name: str
    derivation: Derivation
    cases: list[tuple[Sizes, list[Comparison]]]  # none if the derivation failed

    @property
    def comparisons(self) -> list[Comparison]:
        return [comparison for _, found in self.cases for comparison in found]

    @property
    def ok(self) -> bool:
        return self.derivation.ok and all(each.verdict != "rejected" for each in self.comparisons)


def run(call: Namespace) -> Status:
    try:
        results = {name: result(name.replace("-", "_")) for name in call.names or NAMES}
        sizes = _typed(dict(call.sizes), results)
    except ValueError as error:
        complain(str(error))
        return Status.BAD_CALL
    if call.list:
        print(*(f"{name}: {_listed(each.defaults)}" for name, each in results.items()), sep="\n")
        return Status.PASSED
    if call.html:
        from derive.commands.course import write_course

        if sizes:
            complain("--set does not go with --html: the figures of the course have sliders")
            return Status.BAD_CALL
        return write_course(call.html, [name.replace("-", "_") for name in results], call.seed)
    outcomes, refusals = [], []
    with Progress(len(results)) as bar:
        for name, each in results.items():
            derivation = each.derivation
            try:
                outcomes.append(_outcome(name, each, derivation, sizes, Simulator(call.seed)))
            except ValueError as error:  # sizes at which the experiment cannot be run
                refusals.append(f"{name}: {error}")
            else:
                bar.write(_text(outcomes[-1], call.verbose) if call.format == "text" else "")
            bar.reach(len(outcomes) + len(refusals))
    for refusal in refusals:
        complain(refusal)
    print(_summary(outcomes) if call.format == "text" else _json(outcomes))
    if any(Tally(outcome.derivation.steps).faults for outcome in outcomes):
        return Status.FAULT
    if refusals:
        return Status.BAD_CALL
    return Status.PASSED if all(outcome.ok for outcome in outcomes) else Status.FAILED


def _typed(sizes: Sizes, results: dict[str, Result]) -> Sizes:
    defaults = {name: value for each in results.values() for name, value in each.defaults.items()}
    for name, value in sizes.items():
        if name not in defaults:
            raise ValueError(f"no size is called {name}; there are {', '.join(defaults)}")
        if isinstance(defaults[name], int) and not float(value).is_integer():
            raise ValueError(f"{name} must be a whole number, not {value}")
    return {name: type(defaults[name])(value) for name, value in sizes.items()}


def _outcome(
    name: str, each: Result, derivation: Derivation, sizes: Sizes, simulator: Simulator
) -> Outcome:
    cases = each.cases_with(sizes) if derivation.ok else []
    compared = [
        (case, list(each.compare(derivation.formulas, simulator, **case))) for case in cases
    ]
    return Outcome(name, derivation, compared)


def _text(outcome: Outcome, verbose: bool) -> str:
    derivation = outcome.derivation
    lines = [f"{derivation.title} ({outcome.name})", f"  steps: {Tally(derivation.steps)}"]
    if verbose or not derivation.ok:
        lines += [f"  {line}" for line in str(derivation).split("\n")[1:]]
    else:
        lines += [f"  {name} = {formula}" for name, formula in derivation.formulas.items()]
    for sizes, comparisons in outcome.cases:
        lines += [f"  at {_listed(sizes)}", *_table(comparisons)]
    bases = {comparison.basis for comparison in outcome.comparisons}
    lines += [f"  {basis}: {note}" for basis, note in _BASIS_NOTES.items() if basis in bases]
    return "\n".join(lines) + "\n\n"


def _table(comparisons: list[Comparison]) -> Iterator[str]:
    rows = [("", "predicted", "measured", "interval", "")]
    for each in comparisons:
        value, low, high = (f"{number:.5g}" for number in asdict(each.measurement).values())
        verdict = each.verdict + ("" if each.basis == Basis.EXACT else f" ({each.basis})")
        rows.append((each.quantity, f"{each.prediction:.5g}", value, f"[{low}, {high}]", verdict))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return (("    " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows)


def _listed(sizes: Sizes) -> str:
    return ", ".join(f"{name}={value:g}" for name, value in sizes.items())


def _summary(outcomes: list[Outcome]) -> str:
    passed = sum(outcome.ok for outcome in outcomes)
    return (
        f"{counted(len(outcomes), 'result')}: {passed} confirmed, {len(outcomes) - passed} failed"
    )


def _json(outcomes: list[Outcome]) -> str:
    return json.dumps({"schema": SCHEMA, "results": list(map(_record, outcomes))}, indent=1)


def _finite(number: float) -> float | None:
    """JSON has no infinity."""
    return number if isfinite(number) else None


def _record(outcome: Outcome) -> dict[str, Any]:
    return {
        "name": outcome.name,
        "ok": outcome.ok,
        "steps": list(map(record, outcome.derivation.steps)),
        "comparisons": [
            {
                "sizes": sizes,
                "quantity": each.quantity,
                "formula": each.formula.latex,
                "basis": each.basis,
                "prediction": _finite(each.prediction),
                "measurement": {end: _finite(x) for end, x in asdict(each.measurement).items()},
                "verdict": each.verdict,
            }
            for sizes, comparisons in outcome.cases
            for each in comparisons
        ],
    }
