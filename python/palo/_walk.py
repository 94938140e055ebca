"""Climbing from neighbour to neighbour, as in the paper."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from . import _native
from ._errors import InputError
from ._objects import Numbered, as_json, copied, fingerprint, restored, short, stored
from ._problems import Group, Problems
from ._state import State
from ._study import Path, Range, Study, Trial
from ._verdict import Verdict, verdict_of

T = TypeVar("T")

# Unless it is chosen, ε is this share of the range.
EPSILON = 0.01


class LocalSearch(Study[T]):
    """The ask/tell form of `climb` with neighbours. At most `jobs` trials are out at once, and `verdict` ends it."""

    def __init__(
        self,
        start: T,
        problems: Any,
        *,
        neighbours: Callable[[T], Iterable[T]],
        range: Range | None,
        budget: int | None = None,
        maximise: bool = True,
        group: Group = None,
        keep_repeats: bool = False,
        epsilon: float | None = None,
        delta: float = 0.05,
        seed: int = 0,
        state: Path | None = None,
        jobs: int = 1,
    ) -> None:
        if range is None or problems is None:
            raise InputError("a climb with neighbours needs problems, and the range of a score, such as range=(0, 1)")
        super().__init__(has_problems=True, seeded=False, range=range, budget=budget, state=state)
        self._neighbours, self._elements = neighbours, Numbered(start)
        self._problems = Problems(problems, group, keep_repeats)
        rows: dict[int, list[int]] = {}
        for row, _ in enumerate(self._problems.all):
            rows.setdefault(self._problems.groups[row] if self._problems.groups else row, []).append(row)
        epsilon = EPSILON * (range[1] - range[0]) if epsilon is None else epsilon
        terms = {"range": range, "maximise": maximise, "epsilon": epsilon, "delta": delta, "seed": seed}

        self._scores: dict[tuple[int, int], float] = {}
        self._earlier: dict[tuple[int, int], float] = {}
        # The requests that wait for each call that is out. The first is its trial's.
        self._waiting: dict[tuple[int, int], list[int]] = {}
        self._calls: dict[int, tuple[int, int]] = {}
        self._is_spent = False
        self._state: State | None = None
        # Each element's place among those in the state, where the start is 0.
        self._places, self._places_taken = {0: 0}, 1
        options = terms | {"problems": list(rows.values()), "has_budget": budget is not None, "jobs": max(jobs, 1)}
        self._walk = _native.Walk(as_json(options))
        if state is not None:
            prints = {"start": fingerprint(start), "problems": self._problems.fingerprint()}
            self._state = State(state, {"arguments": "neighbours", "budget": budget is not None} | terms | prints)
            with self._state.closed_on_error():
                self._recall(self._state)

    def _recall(self, state: State) -> None:
        numbers = [0, *(self._elements.number(restored(text)) for (text,) in state.earlier("candidate"))]
        self._places, self._places_taken = {number: place for place, number in enumerate(numbers)}, len(numbers)
        self._earlier = {(numbers[place], row): score for place, row, score in state.earlier("score")}

    @property
    def done(self) -> bool:
        return self._walk.is_done()

    def verdict(self) -> Verdict[T]:
        elements = self._elements.all
        runs = [
            {"candidate": elements[element], "problem": self._problems.at(row), "score": self._scores[element, row]}
            for element, row in sorted(self._scores)
        ]
        return verdict_of(self._walk.verdict(lambda element: short(elements[element])), elements.__getitem__, runs)

    def close(self) -> None:
        self._walk.stop()
        if self._state:
            self._state.close()

    def _next(self) -> Trial | None:
        while not self._is_spent and (asked := self._walk.ask()):
            id, element, row = asked
            if row is None:
                neighbours = self._neighbours(copied(self._elements.all[element]))
                self._walk.tell_neighbours(id, [self._elements.number(copied(neighbour)) for neighbour in neighbours])
            elif (call := (element, row)) in self._scores:
                self._walk.tell(id, self._scores[call])
            elif call in self._waiting:
                self._waiting[call].append(id)
            elif len(self._scores) + len(self._waiting) == self._budget:
                self._is_spent = True
            elif call in self._earlier:
                self._scores[call] = self._earlier.pop(call)
                self._walk.tell(id, self._scores[call])
                self._told += 1
            else:
                self._waiting[call], self._calls[id] = [id], call
                return Trial(id, self._elements.all[element], self._problems.at(row), 0)
        if self._is_spent and not self._waiting:
            self._walk.stop()
        return None

    def _take(self, trial: Trial, score: float, seconds: float) -> None:
        element, row = call = self._calls[trial.id]
        if self._state:
            if element not in self._places:
                self._state.add([["candidate", stored(trial.candidate)]])
                self._places[element], self._places_taken = self._places_taken, self._places_taken + 1
            self._state.add([["score", self._places[element], row, score]])
        self._scores[call] = score
        for id in self._waiting.pop(self._calls.pop(trial.id)):
            self._walk.tell(id, score)
