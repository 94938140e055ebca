"""Hill-climbing that proves each step.

Give it something that works and the problems that it really meets. It returns something better with a certificate, or
says that it cannot tell.

>>> import palo
>>> verdict = palo.compare({"mean": 50, "zero": 0}, lambda guess, n: -abs(n - guess), range(1, 20))
>>> verdict.outcome, verdict.result
('improved', 'zero')
"""

from ._climb import Climb, Version, climb
from ._compare import Comparison, compare
from ._errors import ConflictError, InputError, PaloError, ScoreError, StateError
from ._native import VERSION as __version__
from ._rules import RuleOrder, rules
from ._space import Choice, Int, Real
from ._study import Study, Trial
from ._theory import Theory
from ._tune import Tuner, tune
from ._verdict import Gain, Verdict
from ._walk import LocalSearch

__all__ = [
    "Choice",
    "Climb",
    "Comparison",
    "ConflictError",
    "Gain",
    "InputError",
    "Int",
    "LocalSearch",
    "PaloError",
    "Real",
    "RuleOrder",
    "ScoreError",
    "StateError",
    "Study",
    "Theory",
    "Trial",
    "Tuner",
    "Verdict",
    "Version",
    "__version__",
    "climb",
    "compare",
    "rules",
    "tune",
]
