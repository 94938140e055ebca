"""Questions about a CNF theory, such as a feature model."""

import array
import functools
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from . import _native
from ._errors import ConflictError, InputError
from ._objects import short
from ._study import Path

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Literal: TypeAlias = str | int
T = TypeVar("T")
# An array is converted this many rows at a time, so that its copies stay in the processor's cache.
BATCH = 1 << 14


def _aside(work: Callable[..., T], *arguments: Any) -> T:
    """A solver cannot be interrupted, but waiting for one can."""
    answer: Future[T] = Future()

    def carry_out() -> None:
        try:
            answer.set_result(work(*arguments))
        except BaseException as cause:  # noqa: BLE001
            answer.set_exception(cause)

    threading.Thread(target=carry_out, daemon=True).start()
    return answer.result()


class Theory:
    """A theory that learns from the questions as it answers them. Every answer is exact.

    A literal is a name such as `"Towbar"` or `"!Towbar"`, or a DIMACS number. `{"Towbar": False}` is a list of literals too.
    """

    def __init__(self, path: Path) -> None:
        """Reads any file that `palo horn ask` does."""
        self._theory = _aside(_native.Theory, path)
        self._named = functools.cache(self._theory.number)

    @property
    def variables(self) -> int:
        return self._theory.variables()

    def entails(self, clause: Iterable[Literal]) -> bool:
        """Whether at least one of these literals holds in every model."""
        numbers = self._packed([clause])
        # Starting a thread takes far longer than most answers do.
        answer = self._theory.entails_soon(numbers)
        return bool(_aside(self._theory.entails, numbers, None)[0]) if answer is None else answer

    def entails_all(self, clauses: "Iterable[Iterable[Literal]] | NDArray[Any]") -> "NDArray[np.bool_]":
        """The same for many clauses. The fastest form is an array of DIMACS numbers, with rows padded by 0."""
        import numpy as np

        if isinstance(clauses, np.ndarray) and clauses.ndim == 2 and clauses.dtype.kind == "i" and clauses.size:
            answers = _aside(self._entails_rows, clauses)
        else:
            answers = _aside(self._theory.entails, self._packed(clauses), None)
        return np.frombuffer(answers, dtype=np.bool_)

    def forces(self, choices: Iterable[Literal] = ()) -> list[str]:
        """The other literals that hold wherever these do. It raises `ConflictError` if they cannot all hold."""
        is_conflict, literals = _aside(self._theory.forces, self._numbers(choices))
        if is_conflict:
            raise ConflictError(literals)
        return literals

    def _entails_rows(self, clauses: "NDArray[Any]") -> bytearray:
        answers = bytearray()
        for first in range(0, len(clauses), BATCH):
            rows = clauses[first : first + BATCH].astype("<i8", copy=False)
            answers += self._theory.entails(rows.tobytes(), clauses.shape[1])
        return answers

    def _numbers(self, literals: Iterable[Literal]) -> list[int]:
        if isinstance(literals, Mapping):
            return [self._numbers([name])[0] * (1 if holds else -1) for name, holds in literals.items()]
        words = [literals] if isinstance(literals, str) else literals
        numbers = [self._named(literal) if isinstance(literal, str) else literal for literal in words]
        if 0 in numbers:
            raise InputError(f"0 is not a literal, in {short(numbers)}")
        return numbers

    def _packed(self, clauses: Iterable[Iterable[Literal]]) -> bytes:
        numbers = array.array("q")
        for clause in clauses:
            try:
                numbers.fromlist(self._numbers(clause))
            except (TypeError, OverflowError):
                raise InputError(f"{short(clause)} is not a list of names or DIMACS numbers") from None
            numbers.append(0)
        if sys.byteorder == "big":
            numbers.byteswap()
        return numbers.tobytes()
