"""Choosing a function's parameters."""

import json
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from typing import Any

from . import _native
from ._errors import InputError
from ._objects import as_json
from ._problems import Problems
from ._space import Space
from ._study import Caught, Path, Range, Study, Trial, wants_seed
from ._verdict import Verdict, verdict_of


class Tuner(Study[dict[str, Any]]):
    """The ask/tell form of `tune`. A trial's `candidate` is the parameters, and its `problem` the instance."""

    def __init__(
        self,
        space: Mapping[str, Any],
        *,
        runs: int | None = None,
        time: float | None = None,
        instances: Any = None,
        hold_back: float = 0,
        range: Range | None = None,
        maximise: bool = False,
        forbid: Iterable[str] = (),
        try_first: Iterable[Mapping[str, Any]] = (),
        seeded: bool = False,
        delta: float = 0.05,
        seed: int = 0,
        state: Path | None = None,
        jobs: int = 1,
    ) -> None:
        if runs is None and time is None:
            raise InputError("there is no budget; give runs or time")
        super().__init__(has_problems=instances is not None, seeded=seeded, range=range, budget=runs, state=state)
        self._space, self._instances = Space(space), Problems(instances, keep_repeats=not hold_back, noun="instances")
        settings = {"runs": runs and int(runs), "seconds": time, "instances": max(len(self._instances), 1)}
        question = {
            "parameters": self._space.declarations(),
            "forbid": [forbid] if isinstance(forbid, str) else list(forbid),
            "try_first": [self._space.texts(values) for values in try_first],
            "instances": self._instances.fingerprint() if instances is not None and state is not None else None,
            "settings": settings
            | {"held_back": self._instances.share(hold_back), "range": range, "maximise": maximise}
            | {"is_seeded": seeded, "delta": delta, "seed": seed, "jobs": jobs},
        }
        self._tuner = _native.Tuner(as_json(question), state)
        self._told = len(json.loads(self._tuner.runs()))

    @property
    def done(self) -> bool:
        return self._tuner.is_done()

    def fail(self, trial: Trial, kind: str = "an error", seconds: float = 0.0) -> None:
        """Says that a trial has failed. The search avoids its like. It is an error if the default fails."""
        self._tuner.tell(trial.id, None, kind, seconds)
        del self._out[trial.id]
        self._told += 1

    def verdict(self) -> Verdict[dict[str, Any]]:
        def row(values: Any, instance: int, seed: int, cost: float | None, purpose: str, seconds: float) -> Any:
            own = {"instance": self._instances.at(instance)} if self._has_problems else {}
            own |= {"seed": seed, "cost": cost, "status": "crashed" if cost is None else "ok"}
            own |= {"purpose": purpose, "seconds": seconds}
            taken = self._space.parameters
            return self._space.values(values) | {"run_" * (name in taken) + name: cell for name, cell in own.items()}

        runs = [row(*run) for run in json.loads(self._tuner.runs())]
        return verdict_of(self._tuner.verdict(), self._space.values, runs)

    def close(self) -> None:
        self._tuner.close()

    def _next(self) -> Trial | None:
        if (asked := self._tuner.ask()) is None:
            return None
        id, values, instance, seed = asked
        return Trial(id, self._space.values(json.loads(values)), self._instances.at(instance), seed)

    def _take(self, trial: Trial, score: float, seconds: float) -> None:
        self._tuner.tell(trial.id, score, "", seconds)

    def _finish(self, trial: Trial, ending: tuple[Any, float]) -> None:
        if isinstance(ending[0], Caught):
            self.fail(trial, ending[0].kind, ending[1])
        else:
            self.tell(trial, *ending)


def tune(
    objective: Callable[..., Any],
    space: Mapping[str, Any],
    *,
    runs: int | None = None,
    time: float | None = None,
    instances: Any = None,
    hold_back: float = 0,
    range: Range | None = None,
    maximise: bool = False,
    forbid: Iterable[str] = (),
    try_first: Iterable[Mapping[str, Any]] = (),
    catch: type[Exception] | Iterable[type[Exception]] = (),
    delta: float = 0.05,
    seed: int = 0,
    state: Path | None = None,
    executor: Executor | None = None,
    jobs: int = 1,
    progress: bool | None = None,
) -> Verdict[dict[str, Any]]:
    """Chooses a function's parameters, and proves that the choice beats the default. The result is a dict.

    Args:
        objective: `objective(parameters)`, or `objective(parameters, instance)`, gives a cost. If it has a further
            parameter `seed`, it gets one. Use that for a split of the data, and the claim is about any such split.
        space: A `palo.Int`, `palo.Real`, `palo.Choice` or list for each name.
        runs: The most calls.
        time: The most seconds, summed over the calls.
        instances: What to measure on, such as folds or data sets: a list, an array or a data frame.
        hold_back: A count or a share of the instances that only the proof sees. The claim is then about unseen ones.
        range: The bounds of every cost. With them the plain mean is proven, which takes more runs.
        maximise: Whether a higher cost is better.
        forbid: Conditions that no call may meet, such as `"depth > 8 && kind == wide"`.
        try_first: Parameters to run before the search chooses any. The default stays the one to beat.
        catch: The exceptions that mean that some parameters do not work. Any other ends the search.
        delta: The chance of a false certificate.
        seed: The seed of every random choice. Trying seeds until one gives a proof voids the certificate.
        state: A journal from which the same call resumes, or goes on with a larger budget.
        executor: Makes the calls in parallel. It does not change the result.
        jobs: How many calls the executor makes at once. Above 4 the search plans further ahead, which changes it.
        progress: Whether to show a bar. By default a terminal or a notebook has one.
    """
    study = Tuner(
        space,
        runs=runs,
        time=time,
        instances=instances,
        hold_back=hold_back,
        range=range,
        maximise=maximise,
        forbid=forbid,
        try_first=try_first,
        seeded=wants_seed(objective, instances),
        delta=delta,
        seed=seed,
        state=state,
        jobs=jobs,
    )
    return study._run(objective, executor, progress, (catch,) if isinstance(catch, type) else tuple(catch))
