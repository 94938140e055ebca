"""The state of a comparison or a climb."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from . import _native
from ._objects import as_json
from ._study import Path


class State:
    """Lines that are added as things happen. Each is a kind, and then the JSON values of that kind."""

    def __init__(self, path: Path, question: dict[str, Any]) -> None:
        self._log = _native.Log(path, as_json(question))
        self._earlier: list[list[Any]] = [json.loads(line) for line in self._log.earlier]

    def earlier(self, kind: str) -> list[list[Any]]:
        return [line[1:] for line in self._earlier if line[0] == kind]

    def add(self, lines: Iterable[list[Any]], must_last: bool = False) -> None:
        self._log.append([json.dumps(line) for line in lines], must_last)

    def close(self) -> None:
        self._log.close()

    @contextmanager
    def closed_on_error(self) -> Iterator[None]:
        """A notebook keeps the last traceback, which would otherwise keep the lock."""
        try:
            yield
        except BaseException:
            self.close()
            raise
