"""Ordering labelling rules."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from . import _native
from ._errors import InputError
from ._objects import as_json, short
from ._study import Path
from ._verdict import Verdict, verdict_of

if TYPE_CHECKING:
    from numpy.typing import NDArray


class RuleOrder(list[Any]):
    """The rules, first to last: a data frame's column names, or an array's column numbers."""

    # The lines of its file that say how votes are read, and each rule's name there.
    _directives: list[str]
    _names: dict[Any, str]
    _width: int | None
    _classes: dict[str, Any]
    _abstain: Any

    def predict(self, votes: Any) -> "NDArray[Any]":
        """Each row's label, from the first rule that fires.

        Where none does it is `abstain` if that was given, or else -1 among whole numbers and `None` among others.
        """
        from ._votes import Table, labels

        table = Table(votes)
        if not table.is_frame and self._width not in (None, len(table.names)):
            raise InputError(
                f"the order was learned from {self._width} columns, but these votes have {len(table.names)}"
            )
        classes, codes = _native.apply_rules(self._file(), table.native())
        values = table.values() | self._classes
        return labels([values.get(name, name) for name in classes], codes, self._abstain)

    def save(self, path: Path) -> None:
        """Writes it as `palo rules apply` reads it."""
        _native.write(path, self._file())

    def _file(self) -> str:
        return "\n".join(
            ["# An order of rules.", *self._directives, *(json.dumps(self._names[key]) for key in self), ""]
        )


def rules(
    votes: Any,
    labels: Any,
    *,
    abstain: Any = None,
    drop: bool = False,
    wrong_cost: float | None = None,
    before: Iterable[tuple[Any, Any]] = (),
    rule: Iterable[Any] = (),
    ignore: Iterable[Any] = (),
    id: Any = None,
    group: Any = None,
    match_case: bool = False,
    keep_repeats: bool = False,
    epsilon: float | None = None,
    delta: float | None = None,
    seed: int = 0,
    state: Path | None = None,
    all_new: bool = False,
) -> Verdict[RuleOrder]:
    """Finds a better order of priority for rules that disagree, and proves it against the order of the columns.

    Args:
        votes: An array or a data frame, with a row for each example and a column for each rule, as Snorkel has them.
        labels: Each row's right answer, or the name of the data frame's column that has them.
        abstain: The value with which rules abstain. Without it, -1 and missing values are worked out.
        drop: Whether rules may be removed.
        wrong_cost: What a wrong answer costs, where a right one gains 1.
        before: Pairs of rules, of which the first must stay before the second.
        rule: A data frame's columns that are rules, whatever they look like.
        ignore: Columns that are not.
        id: What tells rows apart, as values or a column's name.
        group: Rows that count as one problem, as values or a column's name.
        match_case: Whether `A` and `a` are different classes.
        keep_repeats: Whether rows that repeat with their id or text are independent, and not copies.
        epsilon: A gain too small to care about; 0.01.
        delta: The chance of a false certificate; 0.05.
        seed: The seed of the shuffle. Trying seeds until one gives a proof voids the certificate.
        state: A file with which later rows go on under the same delta. `palo rules --state` reads it too.
        all_new: Promises that rows which the state cannot recognise are all new.
    """
    from ._votes import Table, cell

    table = Table(votes)
    rule, ignore = ([keys] if isinstance(keys, str) else keys for keys in (rule, ignore))
    width, voted = len(table.names), {name.lower() for name in table.values()}
    ignored = [table.name_of(key) for key in ignore]
    forced = [table.name_of(key) for key in rule] if table.is_frame else [it for it in table.names if it not in ignored]
    pairs = [f"{table.name_of(first)}:{table.name_of(second)}" for first, second in before]
    given = {"label": labels, "id": id, "group": group}
    options: dict[str, Any] = {name: None if it is None else table.column(name, it) for name, it in given.items()}
    options |= {"rule": forced, "ignore": ignored, "before": pairs, "drop": drop, "wrong_cost": wrong_cost}
    options |= {"abstain": None if abstain is None else cell(abstain), "match_case": match_case}
    options |= {"keep_repeats": keep_repeats, "epsilon": epsilon, "delta": delta, "seed": seed, "all_new": all_new}
    classes = {name: value for name, value in table.values(options["label"]).items() if name}
    if not voted & {name.lower() for name in classes}:
        raise InputError(
            f"no vote is ever a label: the votes are {short(sorted(voted))}, and the labels {short([*classes])}"
        )
    forms, files = _native.learn_rules(table.native(), as_json(options), state)

    is_whole = all(name.lstrip("-").isdecimal() and not isinstance(value, str) for name, value in classes.items())
    classes = {name: int(value) for name, value in classes.items()} if is_whole else classes
    silence = abstain if abstain is not None else -1 if is_whole and "-1" not in classes else None
    keys = {name.strip(): key for name, key in table.keys.items()}

    def order(names: list[str]) -> RuleOrder:
        order = RuleOrder(keys[name] for name in names)
        order._directives = [line for line in files[0].splitlines() if line.startswith("#!")]
        order._names, order._width = {key: name for name, key in keys.items()}, None if table.is_frame else width
        order._classes, order._abstain = classes, silence
        return order

    return verdict_of(forms, order, [])
