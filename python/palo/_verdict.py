"""What a job found."""

import html
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, Generic, TypeVar

from . import _native

T = TypeVar("T")


@dataclass(frozen=True)
class Gain:
    """How much better the result is than the start, in the certificate's measure. Above 0 is better."""

    low: float
    """The proven lower bound."""
    estimate: float | None
    high: float
    confidence: float
    problems: int


@dataclass(frozen=True, repr=False)
class Verdict(Generic[T]):
    """A result, and what is proven of it. It prints as the command's does, and a notebook shows its report."""

    outcome: str
    """`improved`, `undecided`, `local-optimum` or, from `compare`, `first-better`."""
    result: T
    """What to use: the start, unless something else is proven better."""
    best_guess: T
    """What looks best. It is not proven, unless it is the result."""
    gain: Gain
    certificate: dict[str, Any]
    runs: list[dict[str, Any]] = field(compare=False)
    """A row for each call, for `pandas.DataFrame`."""
    details: dict[str, Any] = field(compare=False)
    """All that the command's `--json` gives."""
    _text: str = field(compare=False)
    _page: str = field(compare=False)

    @property
    def improved(self) -> bool:
        """Whether the result is proven better than the start."""
        return bool(self.certificate["steps"])

    def report(self, path: str | PathLike[str]) -> None:
        """Writes a self-contained page with the verdict, its evidence and what it assumes."""
        _native.write(path, self._page)

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        return f'<iframe sandbox srcdoc="{html.escape(self._page)}" style="width:100%;height:40em;border:0"></iframe>'


def verdict_of(
    forms: tuple[str, str, str, list[str]], element: Callable[[Any], T], runs: list[dict[str, Any]]
) -> Verdict[T]:
    """`element` turns the JSON of a result into the user's own object."""
    text, page, details, notes = forms[0], forms[1], json.loads(forms[2]), forms[3]
    certificate = details["certificate"]
    return Verdict(
        outcome=details["outcome"],
        result=element(details["result"]),
        best_guess=element(details["best_guess"]),
        gain=Gain(**certificate["gain"]),
        certificate=certificate,
        runs=runs,
        details=details,
        _text="\n".join([text.rstrip("\n"), *(f"note: {note}" for note in notes)]),
        _page=page,
    )
