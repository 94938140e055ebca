"""Which tests share each start of a fixture, in a given order. This follows pytest's own rules for its cache."""

from __future__ import annotations

import re
from collections.abc import Sequence
from operator import itemgetter
from pathlib import PurePosixPath
from typing import Any

import pytest

last = itemgetter(-1)
NODES = {"class": pytest.Class, "module": pytest.Module}
PACKAGE_SET_UP = re.compile(rb"setup_module|setUpModule|teardown_module|tearDownModule")


class Start:
    """One start of a shared fixture, or of a collector's own set-up."""

    def __init__(self, source: Any, node: Any, parameter: object, is_certain: bool) -> None:
        self.source, self.node, self.parameter = source, node, parameter
        # Otherwise its users could only ask for it as they run.
        self.is_certain = is_certain
        self.name = fixture_name(node, getattr(source, "argname", ""))
        self.users: list[tuple[int, int]] = []

    def add(self, place: int) -> None:
        is_next = self.users and self.users[-1][1] == place
        self.users.append((self.users.pop()[0] if is_next else place, place + 1))


def fixture_name(node: Any, name: str) -> str:
    return f"{node.nodeid}::{name}"


def starts(items: Sequence[Any]) -> list[Start]:
    """A fixture lasts until a test is outside its node, or needs another of its parameters."""
    found: list[Start] = []
    live: dict[Any, Start] = {}
    needs, parent = Needs(items[0].session), None
    for place, item in enumerate(items):
        if item.parent is not parent:
            parent, chain = item.parent, item.listchain()
            live = {source: start for source, start in live.items() if start.node in chain}
        for source, node, is_certain in needs.of(item):
            parameter = (
                item.callspec.params.get(getattr(source, "argname", None)) if hasattr(item, "callspec") else None
            )
            start = live.get(source)
            if not start or start.node is not node or is_certain and not is_same(start.parameter, parameter):
                start = live[source] = Start(source, node, parameter, is_certain)
                found.append(start)
            start.is_certain |= is_certain
            start.add(place)
    return found


def is_same(first: object, second: object) -> bool:
    try:
        return first is second or bool(first == second)
    except (ValueError, RuntimeError):
        return False


class Needs:
    """The shared set-up of each test: a fixture or a collector, the node that it lasts for, and whether it is certain."""

    def __init__(self, session: Any) -> None:
        self.known: dict[object, list[tuple[Any, Any, bool]]] = {}
        self.collectors: dict[Any, bool] = {}
        # The fixtures that a test could ask for as it runs, and that another order could start again.
        self.optional: dict[str, list[Any]] = {}
        tables = {name: table for name, table in vars(session._fixturemanager).items() if name.startswith("_arg2")}
        for fixture in leaves(tables):
            if fixture.scope not in ("function", "session"):
                self.optional.setdefault(fixture.baseid, []).append(fixture)
        plugins = session.config.pluginmanager.list_name_plugin()
        self.can_any_ask = any(plugin and re.search("asyncio|lazy|bdd", name) for name, plugin in plugins)

    def of(self, item: Any) -> list[tuple[Any, Any, bool]]:
        info = getattr(item, "_fixtureinfo", None)
        overrides = info.name2fixturedefs.values() if info else ()
        can_ask = self.can_any_ask or bool(info and "request" in info.names_closure)
        key = (item.parent, can_ask, *map(last, overrides))
        if key not in self.known:
            chain = item.parent.listchain()
            homes = dict.fromkeys(
                ["", *map(base_id, chain), *map(str, PurePosixPath(chain[-1].nodeid).parents)] if can_ask else []
            )
            fixtures = {fixture: False for nodeid in homes for fixture in self.optional.get(nodeid, ())}
            fixtures.update((fixture, True) for fixtures in overrides for fixture in fixtures)
            placed = ((fixture, scope_node(fixture, chain), is_certain) for fixture, is_certain in fixtures.items())
            self.known[key] = [need for need in placed if need[1] and not is_idle(*need[:2])]
            self.known[key] += [(node, node, False) for node in chain if self.sets_up(node)]
        return self.known[key]

    def sets_up(self, node: Any) -> bool:
        if node not in self.collectors:
            if type(node) is pytest.Package:
                file = node.path if node.path.is_file() else node.path / "__init__.py"
                self.collectors[node] = bool(PACKAGE_SET_UP.search(file.read_bytes()))
            else:
                self.collectors[node] = any(it.__module__ != "_pytest.nodes" for it in (node.setup, node.teardown))
        return self.collectors[node]


def leaves(table: Any) -> list[Any]:
    """pytest's tables of fixtures are nested to a depth that depends on its version."""
    return [leaf for inner in table.values() for leaf in leaves(inner)] if isinstance(table, dict) else list(table)


def base_id(node: Any) -> str:
    """Where a node's fixtures can be seen. Before pytest 8, a package went by the name of its file."""
    return re.sub(r"/?__init__\.py$", "", node.nodeid) if isinstance(node, pytest.Package) else str(node.nodeid)


def scope_node(fixture: Any, chain: list[Any]) -> Any:
    """The node that a fixture lasts for, or None if that is the test itself."""
    if fixture.scope == "function":
        return None
    if fixture.scope in NODES:
        return next((node for node in reversed(chain) if isinstance(node, NODES[fixture.scope])), None)
    packages = (node for node in chain if isinstance(node, pytest.Package) and base_id(node) == fixture.baseid)
    return next(packages, chain[0]) if fixture.scope == "package" else chain[0]


def is_idle(fixture: Any, node: Any) -> bool:
    """pytest gives every `TestCase` a class fixture, even if it has nothing to call."""
    if not fixture.argname.startswith("_unittest_"):
        return False
    own = [getattr(getattr(node.obj, name, None), "__module__", None) for name in ("setUpClass", "tearDownClass")]
    return own == ["unittest.case"] * 2
