"""A user's problems, from a list, an array or a data frame."""

import math
import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, TypeAlias

from ._errors import InputError
from ._objects import DEEPEST, fingerprint, identity, parts, short

Group: TypeAlias = str | Callable[[Any], Hashable] | Iterable[Hashable] | None

# With fewer different problems than this, as with a list of labels, repeats are to be expected.
FEWEST_DIFFERENT = 20


class Problems:
    """`all` is empty if the function takes no problem. `groups` numbers each one's group, if they have groups."""

    def __init__(self, given: Any, group: Group = None, keep_repeats: bool = True, noun: str = "problems") -> None:
        self.all: list[Any] = [] if given is None else _rows(given, noun)
        self.groups = None if group is None else _groups(self.all, group)
        if not keep_repeats:
            self._merge_copies()

    def __len__(self) -> int:
        return len(self.all)

    def at(self, number: int) -> Any:
        return self.all[number] if self.all else None

    def fingerprint(self) -> str:
        return fingerprint([self.all, self.groups])

    def share(self, hold_back: float) -> int:
        """How many problems a count or a share below 1 is."""
        if not (0 <= hold_back < 1 or (hold_back >= 1 and float(hold_back).is_integer())):
            raise InputError(f"hold_back is {hold_back}; give a count, or a share below 1")
        return math.ceil(round(hold_back * len(self), 9)) if hold_back < 1 else int(hold_back)

    def _merge_copies(self) -> None:
        """Copies of one text are not independent, and counting each would give false certificates."""
        if not any(_has_text(problem) for problem in self.all[:FEWEST_DIFFERENT]):
            return
        firsts: dict[Hashable, int] = {}
        for number, problem in enumerate(self.all):
            firsts.setdefault(identity(problem), number)
        if FEWEST_DIFFERENT <= len(firsts) < len(self):
            merged = len(self) - len(firsts)
            note = (
                f"{merged} problems repeat earlier ones and count once; if they are independent, pass keep_repeats=True"
            )
            warnings.warn(note, stacklevel=5)
            self.all = [self.all[first] for first in firsts.values()]
            self.groups = self.groups and [self.groups[first] for first in firsts.values()]


def _rows(given: Any, noun: str) -> list[Any]:
    if isinstance(given, str | bytes | Mapping | set | frozenset) or not isinstance(given, Iterable):
        raise InputError(f"{noun} must be a list, an array or a data frame, not {short(given)}")
    table: Any = given
    rows = table.to_dict("records") if hasattr(table, "itertuples") else list(table)
    if not rows:
        raise InputError(f"{noun} is empty: {short(given)}")
    return list(rows)


def _groups(problems: list[Any], group: Any) -> list[int]:
    if isinstance(group, str):
        names = [_field(problem, group) for problem in problems]
    else:
        names = [group(problem) for problem in problems] if callable(group) else list(group)
    if len(names) != len(problems) or not names:
        raise InputError(f"there are {len(problems)} problems, but group has {len(names)} values")
    numbers: dict[Hashable, int] = {}
    for place, name in enumerate(names):
        if name is None or (isinstance(name, float) and math.isnan(name)):
            raise InputError(f"the group of problem {place} is {name}")
    return [numbers.setdefault(name, len(numbers)) for name in names]


def _field(problem: Any, name: str) -> Any:
    try:
        return problem[name] if isinstance(problem, Mapping) else getattr(problem, name)
    except (KeyError, AttributeError):
        raise InputError(f"group is {name!r}, but the problem {short(problem)} has no such field") from None


def _has_text(problem: object) -> bool:
    """Whether it is a name or holds a sentence, and is not just numbers and labels."""
    return isinstance(problem, str) or _has_sentence(problem, DEEPEST)


def _has_sentence(thing: object, depth: int) -> bool:
    if isinstance(thing, str):
        return " " in thing or len(thing) >= 12
    inner = thing.values() if isinstance(thing, Mapping) else parts(thing)
    return depth > 0 and any(_has_sentence(part, depth - 1) for part in inner)
