"""The parameters of `tune`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum
from numbers import Integral, Number
from typing import Any, TypeAlias

from ._errors import InputError
from ._objects import fingerprint, identity, short

_FIRST: Any = object()


@dataclass(frozen=True)
class _Range:
    low: float
    high: float
    _: KW_ONLY
    default: float | None
    log: bool = False
    step: float | None = None
    when: str | None = None

    def _spell(self, number: float) -> str:
        raise NotImplementedError

    def text(self, value: Any) -> str:
        return "None" if value is None else self._spell(value)

    def value(self, stored: Any) -> Any:
        return None if stored == "None" else stored

    def domain(self) -> str:
        if self.default is not None and not self.low <= self.default <= self.high:
            raise InputError(f"the default {self.default} is outside {self.low} to {self.high}")
        step = "" if self.step is None else f",step={self._spell(self.step)}"
        return f"{self._spell(self.low)}..{self._spell(self.high)}{',log' * self.log}{step}@{self.text(self.default)}"


class Int(_Range):
    """A whole number from `low` to `high`: `Int(1, 12, default=3)`.

    A `default` of `None` is one more value. `when` is a condition on other parameters, such as `"kernel == poly"`;
    where it is false, this one is left out.
    """

    def _spell(self, number: float) -> str:
        if not (isinstance(number, Integral) or float(number).is_integer()):
            raise InputError(f"{number} is not a whole number")
        return str(int(number))


class Real(_Range):
    """A real number from `low` to `high`: `Real(1e-4, 1, default=0.1, log=True)`. The rest is as for `Int`."""

    def _spell(self, number: float) -> str:
        return repr(float(number))


class Choice:
    """One of some objects: `Choice(["gini", "entropy"])`. The default is the first, unless one is given.

    If they are `ordered`, neighbours in the list are taken to be alike. `when` is as for `Int`.
    """

    def __init__(
        self, values: Sequence[Any], *, default: Any = _FIRST, ordered: bool = False, when: str | None = None
    ) -> None:
        self.values, self.default, self.ordered, self.when = list(values), default, ordered, when
        words = [_word(value) for value in self.values]
        self._words = [word if words.count(word) == 1 else f"{word}_{place}" for place, word in enumerate(words)]

    def text(self, value: Any) -> str:
        alike = (word for word, known in zip(self._words, self.values) if identity(known) == identity(value))
        equal = (word for word, known in zip(self._words, self.values) if (known == value) is True)
        if not (word := next(alike, None) or next(equal, None)):
            raise InputError(f"{short(value)} is not one of {short(self.values)}")
        return word

    def value(self, stored: Any) -> Any:
        return self.values[self._words.index(stored)]

    def domain(self) -> str:
        if not self.values:
            raise InputError("the list of choices is empty")
        default = self._words[0] if self.default is _FIRST else self.text(self.default)
        return f"{('<' if self.ordered else ',').join(self._words)}@{default}"


Parameter: TypeAlias = Int | Real | Choice


def _word(value: Any) -> str:
    """A choice as the journal and the verdict spell it, with none of the signs of a space's notation."""
    name = getattr(value, "__name__", None)
    if value is None or isinstance(value, str | Number | tuple | list | Enum):
        text = str(value)
    elif name and name.isidentifier() and not (hasattr(value, "__func__") or getattr(value, "__closure__", None)):
        text = name
    else:
        # A journal must be able to tell that such an object has changed.
        text = f"{type(value).__name__}_{fingerprint(value)[:6]}"
    return re.sub(r" at 0x\w+|[^\w.+-]+|\.\.+", "_", text).strip("_")[:60] or "empty"


class Space:
    def __init__(self, given: Mapping[str, Any]) -> None:
        if not isinstance(given, Mapping) or not given:
            raise InputError(f"the space must be a dict of parameters, by name, not {short(given)}")
        self.parameters: dict[str, Parameter] = {}
        for name, parameter in given.items():
            if not (isinstance(name, str) and re.fullmatch(r"[\w.-]+", name)):
                raise InputError(f"{name!r} cannot name a parameter; use letters, digits, _, . and -")
            if not isinstance(parameter, Int | Real | Choice | list):
                raise InputError(f"{name} is {short(parameter)}; give palo.Int, palo.Real, palo.Choice or a list")
            self.parameters[name] = Choice(parameter) if isinstance(parameter, list) else parameter

    def declarations(self) -> list[str]:
        """In the short form of the command line."""
        lines = []
        for name, parameter in self.parameters.items():
            try:
                lines.append(f"{name}={parameter.domain()}" + (f" | {parameter.when}" if parameter.when else ""))
            except InputError as cause:
                raise InputError(f"{name}: {cause}") from None
        return lines

    def values(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        return {name: it.value(stored[name]) for name, it in self.parameters.items() if name in stored}

    def texts(self, values: Mapping[str, Any]) -> dict[str, str]:
        if unknown := [name for name in values if name not in self.parameters]:
            raise InputError(f"there is no parameter called {unknown[0]!r}")
        return {name: self.parameters[name].text(value) for name, value in values.items()}
