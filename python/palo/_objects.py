"""Telling a user's objects apart, naming them, and storing them."""

import base64
import copy
import functools
import hashlib
import inspect
import io
import json
import pickle
import re
import reprlib
from collections.abc import Hashable, Mapping
from numbers import Integral
from typing import Any, Generic, TypeVar

from ._errors import InputError, StateError

T = TypeVar("T")

# A fingerprint looks so far into an object, and at so many cells of an array.
DEEPEST = 10
MOST_CELLS = 10_000

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 120
_SHORT.maxdict = _SHORT.maxlist = _SHORT.maxtuple = 12


def short(thing: object) -> str:
    return _SHORT.repr(thing)


def as_json(options: object) -> str:
    """Options for Rust. NumPy's numbers count as Python's."""
    if isinstance(options, dict) and not (isinstance(seed := options.get("seed", 0), Integral) and int(seed) >= 0):
        raise InputError(f"seed is {seed!r}; give a whole number, 0 or more")
    try:
        return json.dumps(options, allow_nan=False, default=lambda number: number.tolist())
    except (ValueError, AttributeError):
        raise InputError(f"an option is not a finite number: {short(_not_plain(options))}") from None


def _not_plain(options: Any) -> Any:
    """The parts of some options that JSON cannot hold."""
    if not isinstance(options, dict):
        return options
    return {name: _not_plain(part) for name, part in options.items() if not _is_plain(part)}


def _is_plain(option: object) -> bool:
    try:
        json.dumps(option, allow_nan=False)
    except (ValueError, TypeError):
        return False
    return True


def copied(thing: T) -> T:
    """A user's function may edit what it is given, or what it has given us."""
    try:
        return copy.deepcopy(thing)
    except TypeError:
        return thing


def fingerprint(thing: object) -> str:
    """The same in every process. It only guards a state, so it may miss a difference deep inside an object."""
    return hashlib.sha256(json.dumps(_outline(thing, DEEPEST)).encode()).hexdigest()[:32]


def _outline(thing: Any, depth: int) -> Any:
    if thing is None or isinstance(thing, str | int | float):
        return thing
    if depth == 0 or inspect.isclass(thing) or inspect.ismodule(thing):
        return getattr(thing, "__name__", type(thing).__name__)
    inner = [_outline(part, depth - 1) for part in parts(thing)]
    if isinstance(thing, set | frozenset | Mapping):
        return sorted(map(json.dumps, inner))
    if inner or isinstance(thing, list | tuple) or not (overrides(thing, "__str__") or overrides(thing, "__repr__")):
        return [type(thing).__name__, inner]
    return re.sub(r" at 0x\w+", "", str(thing))


def parts(thing: Any) -> list[Any]:
    """What an object is made of. Its private attributes are left out, as they are often caches or connections."""
    if isinstance(thing, Mapping):
        return list(thing.items())
    if isinstance(thing, list | tuple | set | frozenset):
        return list(thing)
    if hasattr(thing, "to_numpy"):
        return [thing.to_numpy()]
    if hasattr(thing, "tolist") and hasattr(thing, "reshape"):
        cells = thing.reshape(-1)
        return [list(thing.shape), *cells[:: len(cells) // MOST_CELLS + 1].tolist()]
    if isinstance(thing, functools.partial):
        return [thing.func, thing.args, thing.keywords]
    if inspect.ismethod(thing):
        return [thing.__func__, thing.__self__]
    if inspect.isfunction(thing):
        code, enclosed = thing.__code__, inspect.getclosurevars(thing).nonlocals
        constants = [it for it in code.co_consts if isinstance(it, str | int | float)]
        return [thing.__qualname__, code.co_names, constants, thing.__defaults__, enclosed]
    names = [*getattr(thing, "__dict__", ()), *getattr(thing, "__slots__", ())]
    return [getattr(thing, name, None) for name in sorted(map(str, names)) if not name.startswith("_")]


def overrides(thing: object, method: str) -> bool:
    return getattr(type(thing), method) not in (None, getattr(object, method))


def identity(thing: object) -> Hashable:
    """Equal only for objects that are alike."""
    if overrides(thing, "__hash__"):
        try:
            hash(thing)
            return (type(thing), thing)
        except TypeError:
            pass
    pickled = io.BytesIO()
    pickler = pickle.Pickler(pickled)
    # Without its memo, a pickle does not depend on which parts happen to be shared.
    pickler.fast = True
    try:
        pickler.dump(thing)
    except (pickle.PicklingError, AttributeError, TypeError, ValueError, RecursionError):
        return id(thing)
    return hashlib.sha256(pickled.getvalue()).digest()


class Numbered(Generic[T]):
    """Objects by number, with one number for those that are alike."""

    def __init__(self, first: T) -> None:
        self.all = [first]
        self._numbers = {identity(first): 0}

    def number(self, thing: T) -> int:
        number = self._numbers.setdefault(identity(thing), len(self.all))
        if number == len(self.all):
            self.all.append(thing)
        return number


def stored(thing: object) -> str:
    try:
        return base64.b64encode(pickle.dumps(thing)).decode()
    except (pickle.PicklingError, AttributeError, TypeError) as cause:
        raise InputError(f"state= needs candidates that pickle can store, and {short(thing)} is not one") from cause


def restored(text: str) -> Any:
    try:
        return pickle.loads(base64.b64decode(text))
    except (pickle.UnpicklingError, AttributeError, ImportError) as cause:
        raise StateError(f"the state has a candidate that cannot be rebuilt here: {cause}") from cause
