"""`derive results`: each standard result proved, then held against its simulation."""

import json
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import partial
from math import isfinite
from typing import Any

from derive import Derivation
from derive.commands import Status, complain
from derive.document.workers import Tell, available_cores, in_workers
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


@dataclass(frozen=True)
class _Shown:
    """An outcome, as a worker hands it over."""

    text: str
    record: dict[str, Any]
    status: Status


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
    return _run_all(list(results), sizes, call)


def _run_all(names: list[str], sizes: Sizes, call: Namespace) -> Status:
    cores, shown, complaints, statuses = available_cores(), [], [], []
    simulator = Simulator(call.seed, threads=max(cores // len(names), 1))
    answers = in_workers(partial(_shown, sizes, simulator, call.verbose), names, cores)
    with Progress(len(names)) as bar, closing(answers):
        for name, answer in zip(names, answers, strict=True):
            if isinstance(answer, _Shown):
                shown.append(answer.record)
                statuses.append(answer.status)
                bar.write(answer.text if call.format == "text" else "")
            else:
                complaints.append(f"{name}: {answer or 'its process died'}")
                statuses.append(Status.BAD_CALL if answer else Status.FAULT)
            bar.reach(len(statuses))
    for complaint in complaints:
        complain(complaint)
    print(_summary(shown) if call.format == "text" else _json(shown))
    return max(statuses)


def _shown(sizes: Sizes, simulator: Simulator, verbose: bool, name: str, _: Tell) -> _Shown | str:
    """A string says why the experiment cannot be run at these sizes."""
    each = result(name.replace("-", "_"))
    derivation = each.derivation
    cases = each.cases_with(sizes) if derivation.ok else []
    try:
        outcome = Outcome(name, derivation, [(case, each.run(simulator, **case)) for case in cases])
    except ValueError as error:
        return str(error)
    status = Status.PASSED if outcome.ok else Status.FAILED
    status = Status.FAULT if Tally(derivation.steps).faults else status
    return _Shown(_text(outcome, verbose), _record(outcome), status)


def _typed(sizes: Sizes, results: dict[str, Result]) -> Sizes:
    defaults = {name: value for each in results.values() for name, value in each.defaults.items()}
    for name, value in sizes.items():
        if name not in defaults:
            raise ValueError(f"no size is called {name}; there are {', '.join(defaults)}")
        if isinstance(defaults[name], int) and not float(value).is_integer():
            raise ValueError(f"{name} must be a whole number, not {value}")
    return {name: type(defaults[name])(value) for name, value in sizes.items()}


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


def _summary(records: list[dict[str, Any]]) -> str:
    passed = sum(each["ok"] for each in records)
    return f"{counted(len(records), 'result')}: {passed} confirmed, {len(records) - passed} failed"


def _json(records: list[dict[str, Any]]) -> str:
    return json.dumps({"schema": SCHEMA, "results": records}, indent=1)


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
