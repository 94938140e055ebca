"""Keeping or discarding a proposer's changes, and proving what the kept ones gain."""

import json
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from . import _native
from ._errors import InputError
from ._objects import Numbered, as_json, copied, fingerprint, restored, short, stored
from ._problems import Group, Problems
from ._state import State
from ._study import Path, Range, Study, Trial, wants_seed
from ._verdict import Verdict, verdict_of
from ._walk import LocalSearch

T = TypeVar("T")

# A proposer that only repeats itself this many times in a row has run out of ideas.
MOST_REPEATS = 50
# With an executor, so many calls of a climb with neighbours may be out at once.
AT_ONCE = 32


@dataclass
class Version(Generic[T]):
    """A candidate in the history that a proposer gets. It shows nothing of the held-back problems."""

    candidate: T
    kept: bool
    """Whether it became the version to beat."""
    gain: float | None = None
    """What it seemed to gain on the version that was kept then. This is not proven."""
    scores: list[tuple[Any, float]] = field(default_factory=list)
    """Each of its calls' problem and score."""


class Climb(Study[T]):
    """The ask/tell form of `climb` with a proposer, which `ask` calls when it needs a candidate."""

    def __init__(
        self,
        start: T,
        problems: Any = None,
        *,
        propose: Callable[[T, list[Version[T]]], T | None],
        budget: int,
        range: Range | None = None,
        hold_back: float = 0,
        tries: int | None = None,
        try_cost: float | None = None,
        maximise: bool = True,
        group: Group = None,
        keep_repeats: bool = False,
        seeded: bool = False,
        epsilon: float = 0.0,
        delta: float = 0.05,
        seed: int = 0,
        state: Path | None = None,
        jobs: int = 1,
    ) -> None:
        super().__init__(has_problems=problems is not None, seeded=seeded, range=range, budget=budget, state=state)
        self._problems = Problems(problems, group, keep_repeats)
        held_back = self._problems.share(hold_back)
        terms: dict[str, Any] = {"range": range, "maximise": maximise, "held_back": held_back, "is_seeded": seeded}
        terms |= {"epsilon": epsilon, "delta": delta, "seed": seed}
        sizes = {"instances": max(len(self._problems), 1), "groups": self._problems.groups or [], "jobs": jobs}
        try_cost = (max(budget / (2 * tries), 1.0) if tries else 1.0) if try_cost is None else try_cost
        settings = as_json(terms | sizes | {"try_cost": try_cost})
        self._climb = _native.Climb(settings, "0", [])

        # A proof pairs the start and the result on each held-back problem, or else on the list and some more.
        for_proof = min(2 * held_back, budget // 2) if held_back else min(2 * len(self._problems) + 60, budget // 3)
        self._propose, self._most_tries, self._total, self._for_tries = propose, tries, budget, budget - for_proof
        # The history is the proposer's to read, so it has copies of its own.
        self._elements, self._candidates, self._history = Numbered(start), [start], [Version(copied(start), kept=True)]
        self._runs: dict[int, tuple[int, int, int, float]] = {}
        self._asked: dict[int, tuple[int, int, int]] = {}
        self._waiting: deque[tuple[int, int, int, int]] = deque()
        self._unshown: list[int] = []
        self._runs_when_asked = 0
        self._settled, self._repeats, self._is_proving, self._is_done = 1, 0, False, False
        self._state: State | None = None
        if state is not None:
            prints = {"start": fingerprint(start), "problems": self._problems.fingerprint()}
            self._state = State(state, {"arguments": "propose"} | terms | prints)
            with self._state.closed_on_error():
                self._recall(self._state, settings)

    def _recall(self, state: State, settings: str) -> None:
        self._climb = _native.Climb(settings, "0", [json.dumps(fact) for (fact,) in state.earlier("fact")])
        # A kill can part a candidate from its try, which then gets another.
        candidates = {number: text for number, text in state.earlier("candidate")}
        for each in json.loads(self._climb.tries(1)):
            self._add(restored(candidates[each["try"]]))
        self._runs = {
            id: (version, problem, seed, score) for id, version, problem, seed, score in state.earlier("score")
        }
        self._unshown = list(self._runs)
        # A kill can part a score from its fact too.
        for id, *_ in self._climb.ask():
            if id in self._runs:
                self._climb.tell(id, self._runs[id][3])
        self._told = len(self._runs)
        self._is_proving = [self._total, self._most_tries] in state.earlier("proving")
        self._is_done = [self._total, self._most_tries] in state.earlier("ended")
        self._save()

    @property
    def done(self) -> bool:
        return self._is_done

    def verdict(self) -> Verdict[T]:
        def row(version: int, problem: int, seed: int, score: float) -> dict[str, Any]:
            on = {"problem": self._problems.at(problem)} if self._has_problems else {}
            return {"try": version, "candidate": self._candidates[version], **on, "seed": seed, "score": score}

        shown = [run for _, run in sorted(self._runs.items()) if not self._climb.is_held_back(run[1])]
        forms = self._climb.verdict([short(candidate) for candidate in self._candidates])
        return verdict_of(forms, lambda version: self._candidates[version], [row(*run) for run in shown])

    def close(self) -> None:
        if self._state:
            self._state.close()

    def _next(self) -> Trial | None:
        while not self._waiting and not self._out and not self._is_done:
            self._plan()
        if not self._waiting:
            return None
        id, version, problem, seed = self._waiting.popleft()
        self._asked[id] = (version, problem, seed)
        return Trial(id, self._candidates[version], self._problems.at(problem), seed)

    def _plan(self) -> None:
        """Takes the climb's next round, or else begins the next try, or the proof, or ends."""
        wanted, is_trying = self._climb.ask(), self._climb.is_ready() and not self._is_proving
        room = (self._for_tries if is_trying else self._total) - len(self._runs)
        if 0 < len(wanted) <= room:
            self._waiting.extend(wanted)
        elif self._is_proving and not wanted and self._may_prove_yet(room):
            self._climb.prove(room)
            self._save()
        elif not is_trying:
            self._is_done = True
            self._save(["ended", self._total, self._most_tries])
        elif wanted or room <= 0 or not self._try_proposal():
            self._is_proving = True
            if self._total > len(self._runs):
                self._climb.prove(self._total - len(self._runs))
            self._save(["proving", self._total, self._most_tries])

    def _may_prove_yet(self, room: int) -> bool:
        """A proof stops when it looks hopeless, to save problems for later versions. Here none will follow."""
        has_run, self._runs_when_asked = len(self._runs) > self._runs_when_asked, len(self._runs)
        verdict = json.loads(self._climb.verdict([""] * len(self._candidates))[2])
        is_open = verdict["finding"] in ("out-of-runs", "out-of-instances", "no-gain") and verdict["more_problems"]
        return has_run and room > 1 and bool(is_open)

    def _try_proposal(self) -> bool:
        self._update_history()
        if self._repeats >= MOST_REPEATS or (self._most_tries is not None and len(self._history) > self._most_tries):
            return False
        current = self._candidates[self._climb.kept()]
        candidate = self._propose(copied(current), list(self._history))
        if candidate is None:
            return False
        if self._state:
            self._state.add([["candidate", len(self._history), stored(candidate)]])
        known = len(self._elements.all)
        number = self._add(copied(candidate))
        self._repeats = 0 if number == known else self._repeats + 1
        self._climb.offer(str(number), short(candidate))
        self._save()
        return True

    def _add(self, candidate: T) -> int:
        self._candidates.append(candidate)
        self._history.append(Version(copied(candidate), kept=False))
        return self._elements.number(candidate)

    def _take(self, trial: Trial, score: float, seconds: float) -> None:
        self._runs[trial.id] = run = (*self._asked.pop(trial.id), score)
        if self._state:
            self._state.add([["score", trial.id, *run]])
        self._climb.tell(trial.id, score)
        self._save()
        self._unshown.append(trial.id)

    def _update_history(self) -> None:
        """Scores go in by the order of their asking, whichever finished first."""
        for version, problem, _, score in (self._runs[id] for id in sorted(self._unshown)):
            if not self._climb.is_held_back(problem):
                self._history[version].scores.append((self._problems.at(problem), score))
        for each in json.loads(self._climb.tries(self._settled)):
            tried = self._history[each["try"]]
            tried.kept, tried.gain = each["decision"] == "keep", each["gain"]
        self._unshown, self._settled = [], len(self._history)

    def _save(self, *more: list[Any]) -> None:
        if self._state:
            facts = [["fact", json.loads(fact)] for fact in self._climb.news()]
            # More than a run's own fact may mean that a share of δ has been spent.
            self._state.add([*facts, *more], must_last=self._is_proving and len(facts) > 1)


def climb(
    start: T,
    score: Callable[..., Any],
    problems: Any = None,
    *,
    propose: Callable[[T, list[Version[T]]], T | None] | None = None,
    neighbours: Callable[[T], Iterable[T]] | None = None,
    range: Range | None = None,
    budget: int | None = None,
    hold_back: float = 0,
    tries: int | None = None,
    try_cost: float | None = None,
    maximise: bool = True,
    group: Group = None,
    keep_repeats: bool = False,
    epsilon: float | None = None,
    delta: float = 0.05,
    seed: int = 0,
    state: Path | None = None,
    executor: Executor | None = None,
    jobs: int = 1,
    progress: bool | None = None,
) -> Verdict[T]:
    """Improves any object that can be scored, and proves the result against the start.

    Args:
        start: What works now.
        score: `score(candidate, problem)`, or `score(candidate)` if there are no problems. With `propose`, it gets a
            seed if it has a further parameter `seed`.
        problems: A list, an array, or a data frame whose rows are passed as dicts.
        propose: `propose(current, history)` gives the next candidate, or `None` to stop. It gets a copy of the kept
            version, and a `Version` for the start and for each try.
        neighbours: Instead of `propose`, `neighbours(candidate)` lists all that are one small change away. The claim is
            then about problems like these, and may be that none of those gains more than `epsilon`.
        range: The bounds of every score. With them the plain mean is proven. Neighbours need them.
        budget: The most calls of `score`. A proposer needs it, and a part is kept for the proof.
        hold_back: With `propose`, a count or a share of the problems that only the proof sees. The claim is then about
            unseen problems like them, and otherwise about the listed ones.
        tries: The most calls of `propose`.
        try_cost: What a call of `propose` costs, in calls of `score`. Dearer changes are measured with more care.
            By default it is 1, or with `tries` half of the budget for each.
        maximise: Whether a higher score is better.
        group: Problems that are not independent, and count as one: a field's name, a function, or a value for each.
        keep_repeats: Whether problems with the same text are independent, and not copies.
        epsilon: A gain too small to care about: 0 with `propose`, and 1% of the range with `neighbours`.
        delta: The chance of a false certificate.
        seed: The seed of every random choice. Trying seeds until one gives a proof voids the certificate.
        state: A file from which the same call resumes, or goes on with a larger budget. It holds pickles.
        executor: Makes the calls in parallel. It does not change the result.
        jobs: With `propose`, how many calls to plan at once. It does change the result.
        progress: Whether to show a bar. By default a terminal or a notebook has one.
    """
    shared: dict[str, Any] = {"range": range, "maximise": maximise, "group": group, "keep_repeats": keep_repeats}
    shared |= {"delta": delta, "seed": seed, "state": state}
    seeded = wants_seed(score, problems)
    if neighbours is not None and propose is None and not (hold_back or seeded or tries):
        at_once = 1 if executor is None else max(jobs, AT_ONCE)
        study = LocalSearch(
            start, problems, neighbours=neighbours, budget=budget, epsilon=epsilon, jobs=at_once, **shared
        )
        return study._run(score, executor, progress)
    if propose is None or neighbours is not None:
        raise InputError("give either propose or neighbours; hold_back, tries and a seed for score need propose")
    if budget is None:
        raise InputError("a climb with propose needs a budget, which is the most calls of score")
    shared |= {"hold_back": hold_back, "tries": tries, "try_cost": try_cost, "seeded": seeded, "jobs": jobs}
    return Climb(start, problems, propose=propose, budget=budget, epsilon=epsilon or 0.0, **shared)._run(
        score, executor, progress
    )
