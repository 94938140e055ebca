"""Choosing among candidates that exist already."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Executor
from typing import Any, TypeVar

from . import _native
from ._errors import InputError
from ._objects import as_json, fingerprint, short
from ._problems import Group, Problems
from ._state import State
from ._study import Path, Range, Study, Trial, wants_seed
from ._verdict import Verdict, verdict_of

K = TypeVar("K", bound=Hashable)

# Without a budget, each candidate may have as many calls as there are problems, and this many more to repeat some.
SPARE_CALLS = 100


class Comparison(Study[K]):
    """The ask/tell form of `compare`. With `seeded`, each call must use its trial's seed."""

    def __init__(
        self,
        candidates: Mapping[K, Any],
        problems: Any = None,
        *,
        range: Range | None = None,
        budget: int | None = None,
        maximise: bool = True,
        group: Group = None,
        keep_repeats: bool = False,
        seeded: bool = False,
        delta: float = 0.05,
        seed: int = 0,
        state: Path | None = None,
    ) -> None:
        if not isinstance(candidates, Mapping) or len(candidates) < 2:
            raise InputError(f"candidates must be a dict of two or more, by name, not {short(candidates)}")
        self._keys, self._candidates = list(candidates), list(candidates.values())
        self._problems = Problems(problems, group, keep_repeats)
        budget = len(candidates) * (len(self._problems) + SPARE_CALLS) if budget is None else budget
        super().__init__(has_problems=problems is not None, seeded=seeded, range=range, budget=budget, state=state)
        names = [str(key) for key in candidates]
        terms: dict[str, Any] = {"range": range, "budget": int(budget), "maximise": maximise, "seeded": seeded}
        terms |= {"delta": delta, "seed": seed}
        sizes = {"names": names, "problems": len(self._problems), "groups": self._problems.groups}
        self._contest = _native.Contest(as_json(terms | sizes))

        self._asked: dict[int, tuple[int, int, int]] = {}
        self._scores: dict[int, float] = {}
        self._earlier: defaultdict[tuple[int, ...], deque[float]] = defaultdict(deque)
        self._state = None
        if state is not None:
            prints = {"candidates": fingerprint([names, self._candidates]), "problems": self._problems.fingerprint()}
            self._state = State(state, {"arguments": "compare"} | terms | prints)
            for *call, score in self._state.earlier("score"):
                self._earlier[tuple(call)].append(score)

    @property
    def done(self) -> bool:
        return self._contest.is_done()

    def verdict(self) -> Verdict[K]:
        def row(id: int) -> dict[str, Any]:
            candidate, problem, seed = self._asked[id]
            on = {"problem": self._problems.at(problem)} if self._has_problems else {}
            return {"candidate": self._keys[candidate], **on, "seed": seed, "score": self._scores[id]}

        return verdict_of(self._contest.verdict(), self._keys.__getitem__, [row(id) for id in sorted(self._scores)])

    def close(self) -> None:
        if self._state:
            self._state.close()

    def _next(self) -> Trial | None:
        while asked := self._contest.ask():
            id, call = asked[0], asked[1:]
            self._asked[id] = call
            if not (earlier := self._earlier.get(call)):
                return Trial(id, self._candidates[call[0]], self._problems.at(call[1]), call[2])
            self._scores[id] = earlier.popleft()
            self._contest.tell(id, self._scores[id])
            self._told += 1
        return None

    def _take(self, trial: Trial, score: float, seconds: float) -> None:
        if self._state:
            self._state.add([["score", *self._asked[trial.id], score]])
        self._scores[trial.id] = score
        self._contest.tell(trial.id, score)


def compare(
    candidates: Mapping[K, Any],
    score: Callable[..., Any],
    problems: Any = None,
    *,
    range: Range | None = None,
    budget: int | None = None,
    maximise: bool = True,
    group: Group = None,
    keep_repeats: bool = False,
    delta: float = 0.05,
    seed: int = 0,
    state: Path | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
) -> Verdict[K]:
    """Finds the best of some candidates from few calls, and proves it against the first. The result is a key.

    Args:
        candidates: Any objects, by name. The first is the one to beat.
        score: `score(candidate, problem)`, or `score(candidate)` if there are no problems. If it has a further
            parameter `seed`, it gets one, which is the same for all the candidates of a round.
        problems: A list, an array, or a data frame whose rows are passed as dicts.
        range: The bounds of every score. With them the mean is proven, and without them that the result wins more
            problems than it loses.
        budget: The most calls. By default every candidate could be scored on every problem.
        maximise: Whether a higher score is better.
        group: Problems that are not independent, and count as one: a field's name, a function, or a value for each.
        keep_repeats: Whether problems with the same text are independent, and not copies.
        delta: The chance of a false certificate.
        seed: The seed of every random choice. Trying seeds until one gives a proof voids the certificate.
        state: A file that records each call, from which the same call resumes.
        executor: Makes the calls in parallel. It does not change the result.
        progress: Whether to show a bar. By default a terminal or a notebook has one.
    """
    study = Comparison(
        candidates,
        problems,
        range=range,
        budget=budget,
        maximise=maximise,
        group=group,
        keep_repeats=keep_repeats,
        seeded=wants_seed(score, problems),
        delta=delta,
        seed=seed,
        state=state,
    )
    return study._run(score, executor, progress)
