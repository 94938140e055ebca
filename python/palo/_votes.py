"""Arrays and data frames of votes, coded for Rust. Importing this imports NumPy."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import InputError
from ._objects import short

# Whole numbers within so wide a range are their own codes.
WIDEST = 255


def cell(value: Any) -> str:
    """As in a file: 1.0 and True are the class 1, and a missing value is empty."""
    if isinstance(value, float) and (math.isnan(value) or value.is_integer()):
        return "" if math.isnan(value) else str(int(value))
    return "" if value is None else str(int(value) if isinstance(value, bool) else value)


class Table:
    """Blocks of columns. Each is a matrix of codes, and the values that those stand for."""

    def __init__(self, votes: Any) -> None:
        self.names: list[str] = []
        self.keys: dict[str, Any] = {}
        self._blocks: list[tuple[NDArray[Any], list[Any]]] = []
        self.is_frame = hasattr(votes, "itertuples")
        self._index = votes.index if self.is_frame else None
        if self.is_frame:
            self.rows = len(votes)
            for place, key in enumerate(votes.columns):
                self.add(str(key), votes.iloc[:, place], key)
        else:
            matrix = _array(votes)
            if matrix.ndim != 2:
                raise InputError(f"votes needs a row for each example and a column for each rule, not {short(votes)}")
            self.rows, self.names = len(matrix), [f"rule {column}" for column in range(matrix.shape[1])]
            self.keys = {name: column for column, name in enumerate(self.names)}
            self._blocks.append(_coded(matrix))
        if not self.rows or not self.names:
            raise InputError(f"votes is empty: it has {self.rows} rows and {len(self.names)} columns")

    def add(self, name: str, values: Any, key: Any = None) -> None:
        codes, known = _coded(values if hasattr(values, "factorize") else _array(values))
        if codes.shape != (self.rows,):
            raise InputError(f"there are {self.rows} rows of votes, but {name} has the shape {codes.shape}")
        if self._index is not None and hasattr(values, "iloc") and not values.index.equals(self._index):
            raise InputError(f"{name} has another index than the votes; align them, or pass an array")
        if name in self.keys:
            raise InputError(f"two columns are called {name!r}")
        self.names.append(name)
        self.keys[name] = key
        self._blocks.append((codes[:, None], known))

    def name_of(self, key: Any) -> str:
        """The name of one of the user's columns."""
        for name, known in self.keys.items():
            if known == key and known is not None:
                return name
        raise InputError(f"the votes have no column {key!r}")

    def column(self, wanted: str, given: Any) -> str:
        """The name of a data frame's column, or else of a new one with the `given` values."""
        if isinstance(given, str):
            return self.name_of(given)
        while wanted in (name.lower() for name in self.names):
            wanted += "_"
        self.add(wanted, given)
        return wanted

    def values(self, name: str | None = None) -> dict[str, Any]:
        """What the cells of a column, or of all, stand for."""
        columns = [known for codes, known in self._blocks for _ in range(codes.shape[1])]
        wanted = columns if name is None else [columns[self.names.index(name)]]
        return {cell(value): value for known in wanted for value in known}

    def native(self) -> _native.Votes:
        kind = np.min_scalar_type(max(len(known) for _, known in self._blocks)).newbyteorder("<")
        codes = np.concatenate([codes for codes, _ in self._blocks], axis=1, dtype=kind, casting="unsafe")
        cells = [texts for codes, known in self._blocks for texts in [[cell(it) for it in known]] * codes.shape[1]]
        return _native.Votes(list(zip(self.names, cells)), codes.tobytes(), kind.itemsize)


def _array(values: Any) -> NDArray[Any]:
    if hasattr(values, "toarray"):
        values = values.toarray()
    return np.asarray(values) if hasattr(values, "__array__") else np.array(list(values), dtype=object)


def _coded(values: Any) -> tuple[NDArray[Any], list[Any]]:
    if hasattr(values, "factorize") and not (isinstance(values.dtype, np.dtype) and values.dtype.kind in "iu"):
        codes, known = values.factorize()
        return codes + 1, [None, *known.tolist()]
    array = np.asarray(values)
    if array.dtype.kind in "iu" and array.size and (high := int(array.max())) - (low := int(array.min())) < WIDEST:
        return array.astype(np.uint8) - np.uint8(low % 256), list(range(low, high + 1))
    if array.dtype.kind == "O":
        numbers: dict[Any, int] = {}
        flat = [numbers.setdefault(value if cell(value) else None, len(numbers)) for value in array.flat]
        return np.array(flat, dtype=np.int64).reshape(array.shape), list(numbers)
    known, codes = np.unique(array, return_inverse=True)
    return codes.reshape(array.shape), known.tolist()


def labels(classes: list[Any], codes: bytearray, abstain: Any) -> NDArray[Any]:
    """Each row's class, where code 0 is no answer."""
    known = [abstain, *classes]
    is_whole = all(isinstance(value, int) for value in known)
    return np.take(np.array(known, dtype=np.int64 if is_whole else object), np.frombuffer(codes, np.dtype("<u4")))
