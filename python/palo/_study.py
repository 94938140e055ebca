"""Asking for calls and being told their results, and the loop that makes the calls."""

import inspect
import math
import queue
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from os import PathLike
from typing import Any, Generic, TypeAlias, TypeVar

from typing_extensions import Self

from ._errors import InputError, ScoreError
from ._objects import short
from ._verdict import Verdict

T = TypeVar("T")
S = TypeVar("S", bound="Study[Any]")
Path: TypeAlias = str | PathLike[str]
Range: TypeAlias = tuple[float, float]
Catch: TypeAlias = tuple[type[Exception], ...]


@dataclass(slots=True)
class Trial:
    """One call that a study wants."""

    id: int
    candidate: Any
    """What to score. For `Tuner` it is the parameters."""
    problem: Any
    """What to score it on, or `None` if there are no problems."""
    seed: int
    """For any randomness of the call's own, if the study is `seeded`."""


class Study(ABC, Generic[T]):
    """The ask/tell form of a job. Many trials may be out at once, and the order of telling changes nothing.

    >>> import palo
    >>> study = palo.Comparison({"mean": 50, "zero": 0}, range(1, 20))
    >>> while trial := study.ask():
    ...     study.tell(trial, -abs(trial.problem - trial.candidate))
    >>> study.verdict().result
    'zero'
    """

    def __init__(
        self, *, has_problems: bool, seeded: bool, range: Range | None, budget: int | None, state: Path | None
    ) -> None:
        if range is not None and not (len(range) == 2 and -math.inf < range[0] < range[1] < math.inf):
            raise InputError(f"range is {range}; give two finite numbers, the lower one first")
        if budget is not None and not (budget >= 1 and float(budget).is_integer()):
            raise InputError(f"the budget is {budget}; give a whole number above 0")
        self._has_problems, self._seeded, self._range, self._budget = has_problems, seeded, range, budget
        self._out: dict[int, Trial] = {}
        self._told, self._has_state = 0, state is not None

    def ask(self) -> Trial | None:
        """The next trial. There is none if the study is `done`, or must first be told of those that are out."""
        trial = self._next()
        if trial is not None:
            self._out[trial.id] = trial
        return trial

    def tell(self, trial: Trial, score: Any, seconds: float = 0.0) -> None:
        """Takes a trial's score. One that is refused changes nothing, and the trial is still awaited."""
        if trial.id not in self._out:
            raise InputError(f"trial {trial.id} is not awaited")
        self._take(trial, self._checked(trial, score), seconds)
        del self._out[trial.id]
        self._told += 1

    @property
    @abstractmethod
    def done(self) -> bool:
        """Whether every trial that will be asked for has been told."""

    @abstractmethod
    def verdict(self) -> Verdict[T]:
        """What is proven so far. It ends a `LocalSearch`."""

    @abstractmethod
    def close(self) -> None:
        """Lets go of the state, so that another study can open it. A `with` block does this."""

    @abstractmethod
    def _next(self) -> Trial | None: ...

    @abstractmethod
    def _take(self, trial: Trial, score: float, seconds: float) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _checked(self, trial: Trial, score: Any) -> float:
        try:
            number = math.nan if isinstance(score, str | bytes) else float(score)
        except (TypeError, ValueError):
            number = math.nan
        if not math.isfinite(number):
            fault = "is not a finite number"
        elif self._range is not None and not self._range[0] <= number <= self._range[1]:
            fault = f"is outside the range {self._range[0]} to {self._range[1]}"
        else:
            return number
        on = f" on {short(trial.problem)}" if self._has_problems else ""
        raise ScoreError(f"{short(trial.candidate)}{on} gave {short(score)}, which {fault}")

    def _finish(self, trial: Trial, ending: tuple[Any, float]) -> None:
        self.tell(trial, *ending)

    def _run(
        self, function: Callable[..., Any], executor: Executor | None, progress: bool | None, catch: Catch = ()
    ) -> Verdict[T]:
        """Makes every call, and closes the study."""
        with self, _bar(self._budget, progress) as show:
            call = _Call(function, self._has_problems, self._seeded, catch)
            if executor is None:
                while trial := self.ask():
                    self._finish(trial, call(trial))
                    show(self._told)
            else:
                self._run_on(executor, call, show)
            return self.verdict()

    def _run_on(self, executor: Executor, call: "_Call", show: Callable[[int], None]) -> None:
        running: dict[Future[tuple[Any, float]], Trial] = {}
        finished: queue.SimpleQueue[Future[tuple[Any, float]]] = queue.SimpleQueue()
        try:
            while True:
                while trial := self.ask():
                    # Dask would answer a call from its cache if it had seen the same arguments.
                    future = executor.submit(call, trial, uuid.uuid4().hex)
                    running[future] = trial
                    future.add_done_callback(finished.put)
                if not running:
                    return
                future = finished.get()
                self._finish(running.pop(future), future.result())
                show(self._told)
        except BaseException as cause:
            self._salvage(running, waits=self._has_state and isinstance(cause, Exception))
            raise

    def _salvage(self, running: dict[Future[tuple[Any, float]], Trial], waits: bool) -> None:
        """Starts no more calls, and keeps those that have finished. Ctrl-C does not wait for the others."""
        begun = [future for future in running if not future.cancel()]
        for future in wait(begun, timeout=None if waits else 0).done:
            # The first error is the one that is raised.
            with suppress(Exception):
                self._finish(running[future], future.result())


@dataclass(frozen=True)
class _Call:
    """A user's function, in a form that an executor can send to another process."""

    function: Callable[..., Any]
    has_problems: bool
    seeded: bool
    catch: Catch

    def __call__(self, trial: Trial, _token: str = "") -> tuple[Any, float]:
        arguments = (trial.candidate, trial.problem) if self.has_problems else (trial.candidate,)
        began = time.perf_counter()
        try:
            score = self.function(*arguments, seed=trial.seed) if self.seeded else self.function(*arguments)
        except self.catch as failure:
            score = Caught(type(failure).__name__)
        return score, time.perf_counter() - began


@dataclass(frozen=True)
class Caught:
    """A call raised an exception of this kind, which the user expects."""

    kind: str


def wants_seed(function: Callable[..., Any], problems: object) -> bool:
    """Whether it has a parameter called `seed`, after those for the candidate and any problem, that is not bound."""
    if not callable(function):
        raise InputError(f"expected a function, not {short(function)}")
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:
        return False
    is_bound = "seed" in getattr(function, "keywords", ())
    return not is_bound and any(it.name == "seed" for it in parameters[1 if problems is None else 2 :])


@contextmanager
def _bar(total: int | None, progress: bool | None) -> Iterator[Callable[[int], None]]:
    if progress is False:
        yield lambda _: None
        return
    from tqdm.auto import tqdm

    with tqdm(total=total, unit="call", leave=False, delay=0.5, disable=False if progress else None) as bar:

        def show(done: int) -> None:
            bar.update(done - bar.n)

        yield show
