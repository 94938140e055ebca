"""Runs tests in the order that `palo order` chose. It never skips one.

The order is for the next run only, so write this file again after every run.

Save this as palo_order.py, and run `python -m pytest -p palo_order`.
"""

from __future__ import annotations

import re
from collections.abc import Generator, Hashable

import pytest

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


def scopes(item: pytest.Item) -> list[Hashable]:
    """What a test shares fixtures with, widest first."""
    indices = getattr(getattr(item, "callspec", None), "indices", {})
    fixtures = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})

    def parameters(*wanted: str) -> Hashable:
        return tuple(
            pair for pair in indices.items() if fixtures.get(pair[0]) and fixtures[pair[0]][-1].scope in wanted
        )

    module, cls = item.nodeid.split("::")[0], item.getparent(pytest.Class)
    owner = cls.nodeid if cls else item.nodeid
    return [parameters("session", "package"), module, parameters("module"), owner, parameters("class"), item.nodeid]


def is_pinned(item: pytest.Item) -> bool:
    """Tests that declare an order, for pytest-order or pytest-dependency, keep it among themselves."""
    return any(item.get_closest_marker(name) for name in ("order", "dependency"))


@pytest.hookimpl(hookwrapper=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> Generator[None, None, None]:
    yield
    places = {name: place for place, name in enumerate(ORDER)}
    prefix = config.getoption("junitprefix", None)
    firsts: dict[Hashable, tuple[float, int]] = {}
    paths = {}
    for index, item in enumerate(items):
        place = places.get(junit_name(item, prefix), places.get(item.nodeid, UNSEEN_AT - 0.5))
        path = scopes(item)
        paths[item] = [tuple(path[:depth]) for depth in range(1, len(path) + 1)]
        for scope in paths[item]:
            firsts[scope] = min(firsts.get(scope, (place, index)), (place, index))
    pinned = iter([item for item in items if is_pinned(item)])
    # Each scope runs where its first test would.
    items.sort(key=lambda item: [firsts[scope] for scope in paths[item]])
    items[:] = [next(pinned) if is_pinned(item) else item for item in items]
