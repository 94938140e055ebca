"""`pytest --palo`. pytest loads this on every run, so it imports nothing until the option is given."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("palo").addoption(
        "--palo", action="store_true", help="run the tests that are likely to fail first, and learn from this run"
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("palo"):
        from ._plugin import Plugin

        config.pluginmanager.register(Plugin(config), "palo-run")
