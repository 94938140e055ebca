"""Ordering labelling rules."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from . import _native
from ._objects import as_json
from ._study import Path
from ._verdict import Verdict, verdict_of

if TYPE_CHECKING:
    from numpy.typing import NDArray


class RuleOrder(list[Any]):
    """The rules, first to last: a data frame's column names, or an array's column numbers."""

    _file: str
    _classes: dict[str, Any]
    _abstain: Any

    def predict(self, votes: Any) -> "NDArray[Any]":
        """Each row's label, from the first rule that fires.

        Where none does it is `abstain` if that was given, or else -1 among whole numbers and `None` among others.
        """
        from ._votes import Table, labels

        table = Table(votes)
        classes, codes = _native.apply_rules(self._file, table.native())
        values = table.values() | self._classes
        return labels([values.get(name, name) for name in classes], codes, self._abstain)

    def save(self, path: Path) -> None:
        """Writes it as `palo rules apply` reads it."""
        _native.write(path, self._file)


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
    ignored = [table.name_of(key) for key in ignore]
    forced = [table.name_of(key) for key in rule] if table.is_frame else [it for it in table.names if it not in ignored]
    pairs = [f"{table.name_of(first)}:{table.name_of(second)}" for first, second in before]
    given = {"label": labels, "id": id, "group": group}
    options: dict[str, Any] = {name: None if it is None else table.column(name, it) for name, it in given.items()}
    options |= {"rule": forced, "ignore": ignored, "before": pairs, "drop": drop, "wrong_cost": wrong_cost}
    options |= {"abstain": None if abstain is None else cell(abstain), "match_case": match_case}
    options |= {"keep_repeats": keep_repeats, "epsilon": epsilon, "delta": delta, "seed": seed, "all_new": all_new}
    forms, files = _native.learn_rules(table.native(), as_json(options), state)

    classes = {name: value for name, value in table.values(options["label"]).items() if name}
    is_whole = all(isinstance(value, int) and not isinstance(value, bool) for value in classes.values())
    silence = abstain if abstain is not None else -1 if is_whole and "-1" not in classes else None
    keys = {name.strip(): key for name, key in table.keys.items()}

    def order(names: list[str]) -> RuleOrder:
        order = RuleOrder(keys[name] for name in names)
        order._file, order._classes, order._abstain = files.pop(0), classes, silence
        return order

    return verdict_of(forms, order, [])
