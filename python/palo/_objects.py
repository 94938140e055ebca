"""Telling a user's objects apart, naming them, and storing them."""

import base64
import hashlib
import io
import json
import pickle
import reprlib
from collections.abc import Hashable, Mapping
from typing import Any, Generic, TypeVar

from ._errors import InputError, StateError

T = TypeVar("T")

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 120
_SHORT.maxdict = _SHORT.maxlist = _SHORT.maxtuple = 12


def short(thing: object) -> str:
    return _SHORT.repr(thing)


def as_json(options: object) -> str:
    """Options for Rust. NumPy's numbers count as Python's."""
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


def fingerprint(thing: object) -> str:
    """The same in every process. It only guards a state, so it may miss a difference deep inside an object."""
    return hashlib.sha256(json.dumps(_outline(thing, depth=6)).encode()).hexdigest()[:32]


def _outline(thing: Any, depth: int) -> Any:
    if thing is None or isinstance(thing, str | int | float):
        return thing
    if isinstance(thing, bytes):
        return thing.hex()
    if depth == 0:
        return type(thing).__name__
    if hasattr(thing, "tolist"):
        return _outline(thing.tolist(), depth)
    if isinstance(thing, list | tuple):
        return [_outline(part, depth - 1) for part in thing]
    if isinstance(thing, set | frozenset | Mapping):
        parts = thing.items() if isinstance(thing, Mapping) else thing
        return sorted(json.dumps(_outline(part, depth - 1)) for part in parts)
    if hasattr(thing, "__qualname__"):
        return thing.__qualname__
    if overrides(thing, "__str__") or overrides(thing, "__repr__"):
        return str(thing)
    return [type(thing).__name__, _outline(getattr(thing, "__dict__", None), depth - 1)]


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
