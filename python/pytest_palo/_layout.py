"""The orders in which a suite may run: none starts a fixture again, or breaks an order that tests rely on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

import pytest

from ._blocks import arranged, nested
from ._fixtures import Start, starts
from ._others import settled
from ._sharing import shares_state

# Tests with these marks keep their order among themselves.
ORDER_MARKS = {"order", "dependency", "depends", "incremental"}


class Layout:
    """`fragile` names files that must run in order. With `whole_files`, no file or class is split up."""

    def __init__(self, session: pytest.Session, fragile: Collection[str] = (), whole_files: bool = False) -> None:
        self.session, self.items = session, list(session.items)
        self.starts = starts(self.items)
        counts = Counter(start.source for start in self.starts)
        brief = (start for start in self.starts if start.node is not session or counts[start.source] > 1)
        spans = [(start.users[0][0], start.users[-1][1]) for start in brief]
        if whole_files:
            spans += self.files_and_classes({edge for span in spans for edge in span})
        self.blocks = nested(spans)
        # The tests of a chain keep their order, though others may come between them.
        self.chains = [chain for chain in (marked(self.items), *self.ordered_files(fragile)) if len(chain) > 1]

    def permitted(self, order: Sequence[int]) -> list[int] | None:
        """What other plugins make of an order that keeps the blocks, or None if only pytest's own will do."""
        turns = sorted(range(len(order)), key=order.__getitem__)
        if any(chain != sorted(chain, key=turns.__getitem__) for chain in self.chains):
            order = arranged(turns, self.blocks, self.chains)
        proposed = [self.items[place] for place in order]
        items = settled(self.session, proposed)
        if items == proposed:
            return list(order)
        if not items or Counter(it.name for it in starts(items)) - Counter(it.name for it in self.starts):
            return None
        places = {item: place for place, item in enumerate(self.items)}
        return [places[item] for item in items]

    def follow(self, order: Sequence[int]) -> None:
        self.session.items[:] = [self.items[place] for place in order]

    def files_and_classes(self, edges: Collection[int]) -> list[tuple[int, int]]:
        """They are cut at `edges`, so that they cross no other block."""
        runs: dict[object, list[int]] = {}
        piece = 0
        for place, item in enumerate(self.items):
            piece += place in edges or item.path != self.items[place - 1].path
            for node in (item.path, item.getparent(pytest.Class) or item):
                runs.setdefault((piece, node), []).append(place)
        return [(run[0], run[-1] + 1) for run in runs.values()]

    def ordered_files(self, fragile: Collection[str]) -> Iterator[list[int]]:
        shared = {start.source.argname for start in self.starts if is_the_projects(start)}
        asked = shared - {it.source.argname for it in self.starts if getattr(it.source, "_autouse", False)}
        files: dict[str, list[int]] = {}
        end = 0
        for _, siblings in groupby(self.items, attrgetter("parent")):
            start, end = end, end + len(list(siblings))
            files.setdefault(self.items[start].nodeid.partition("::")[0], []).extend(range(start, end))
        for file, places in files.items():
            items: list[Any] = [self.items[place] for place in places]
            # Nothing is known of other kinds of test, such as a notebook's cells.
            is_python = all(issubclass(kind, pytest.Function) for kind in set(map(type, items)))
            if file in fragile or not is_python or shares_state(items[0].module):
                yield places
            elif shared:
                # Tests that are handed one object, if only through another fixture, can leave things in it.
                infos = enumerate(item._fixtureinfo for item in items)
                yield [places[at] for at, it in infos if shared & set(it.argnames) or asked & set(it.names_closure)]


def is_the_projects(start: Start) -> bool:
    code = getattr(getattr(start.source, "func", None), "__code__", None)
    return bool(start.is_certain and code and "-packages" not in code.co_filename)


def marked(items: Sequence[Any]) -> list[int]:
    def has_mark(marks: Any) -> bool:
        return any(mark.name in ORDER_MARKS for mark in marks)

    parents = {parent for parent in {item.parent for item in items} if has_mark(parent.iter_markers())}
    return [at for at, it in enumerate(items) if it.parent in parents or it.own_markers and has_mark(it.own_markers)]
