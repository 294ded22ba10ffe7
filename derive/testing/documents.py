"""The steps of documents as pytest items."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from derive.document.checker import check_file
from derive.document.folders import documents_in
from derive.document.options import Options
from derive.document.step import Step
from derive.judge.verdict import Verdict
from derive.read.source import UnreadableFile
from derive.report.excerpt import escaped
from derive.report.tally import fails
from derive.report.text import finding
from derive.settings import settings_for


class Documents:
    """Collects the files that `derive check` would, given pytest's paths."""

    def __init__(self, config: pytest.Config) -> None:
        paths = [config.invocation_params.dir / name.partition("::")[0] for name in config.args]
        try:
            settings = settings_for(config.rootpath)
            strict = settings.strict or config.getoption("derive_strict")
            self._options = replace(settings, strict=strict).options()
            found = documents_in([path for path in paths if path.exists()], settings.exclude)
        except UnreadableFile as error:
            raise pytest.UsageError(str(error)) from error
        self._paths = {path.resolve() for path in found if path.suffix != ".py"}

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        if file_path.resolve() not in self._paths:
            return None
        return Document.from_parent(parent, path=file_path, options=self._options)


class Document(pytest.File):
    def __init__(self, *, options: Options, **node: Any) -> None:
        super().__init__(**node)
        self._options = options

    def collect(self) -> Iterator[pytest.Item]:
        try:
            steps = check_file(self.path, self._options)
        except UnreadableFile as error:
            raise self.CollectError(escaped(str(error))) from error
        for step in steps:
            if step.verdict != Verdict.GIVEN:
                cell = "" if step.cell is None else f"cell{step.cell}-"
                name = f"{cell}line{step.line}-column{step.column}"
                yield StepItem.from_parent(self, name=name, step=step, strict=self._options.strict)


class StepItem(pytest.Item):
    def __init__(self, *, step: Step, strict: bool, **node: Any) -> None:
        super().__init__(**node)
        self._step = step
        self._fails = fails(step, strict) or step.reason == "internal"
        if step.verdict == Verdict.UNCHECKED and not self._fails:
            self.add_marker(pytest.mark.skip(reason=escaped(step.message)))

    def runtest(self) -> None:
        if self._fails:
            pytest.fail(finding(self._step), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._step.line - 1, f"{self.path.name}: {self.name}"
