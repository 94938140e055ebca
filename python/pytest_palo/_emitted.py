"""Runs tests in the order that `palo order` chose. It never skips one.

The order is for the next run only, so write this file again after every run.

Save this as palo_order.py, and run `python -m pytest -p palo_order`. It needs only pytest.
"""

from __future__ import annotations

import re
from collections.abc import Generator

import pytest

from ._blocks import arranged
from ._layout import Layout
from ._others import rival

# The index in ORDER at which any other test runs.
UNSEEN_AT = 0

ORDER: list[str] = []


def junit_name(item: pytest.Item, prefix: str | None) -> str:
    """The name that --junitxml gives a test. A name cannot be mapped back, as dots and slashes look alike in it."""
    address, bracket, parameters = item.nodeid.partition("[")
    path, *names = address.split("::")
    *classes, name = [re.sub(r"\.py$", "", path.replace("/", ".")), *names]
    classname = ".".join([prefix, *classes] if prefix else classes)
    return (f"{classname}::" if classname else "") + name + bracket + parameters


def reorder(session: pytest.Session) -> None:
    places = {name: place for place, name in enumerate(ORDER)}
    prefix = session.config.getoption("junitprefix", None)
    ranks = [places.get(junit_name(item, prefix), places.get(item.nodeid, UNSEEN_AT - 0.5)) for item in session.items]
    layout = Layout(session, whole_files=True)
    order = layout.permitted(arranged(ranks, layout.blocks, layout.chains))
    if order:
        layout.follow(order)


def pytest_configure(config: pytest.Config) -> None:
    # pytest-xdist would otherwise hand out the largest files first.
    config.option.loadscopereorder = False


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection_finish(session: pytest.Session) -> Generator[None, None, None]:
    if session.items and not rival(session.config) and not session.config.getoption("palo", None):
        try:
            reorder(session)
        except Exception as error:  # noqa: BLE001
            print(f"palo_order: kept pytest's order, after {error!r}")
    yield
