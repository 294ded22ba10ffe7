"""`pytest --derive PATH`. pytest loads this module on every run, so it imports nothing more."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("derive")
    group.addoption("--derive", action="store_true", help="make each step of a document a test")
    group.addoption(
        "--derive-strict", action="store_true", help="as --derive, with derive check's --strict"
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("derive") or config.getoption("derive_strict"):
        from derive.testing.documents import Documents

        config.pluginmanager.register(Documents(config), "derive-documents")
