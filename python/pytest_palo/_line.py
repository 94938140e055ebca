"""The line with which a run ends."""

from typing import Any


def line(recorded: dict[str, Any], was_followed: bool, has_workers: bool) -> str:
    parts = [this_run(recorded["race"])] if recorded["race"] and was_followed else []
    if parts and has_workers:
        parts[0] += " (all workers' time added up)"
    parts.append(so_far(recorded["savings"]))
    if recorded["suspects_order"]:
        parts.append("in case the order caused a failure, the tests before it will run in order next time")
    return "; ".join(parts)


def this_run(race: dict[str, Any]) -> str:
    least, most = race["own"]
    own = seconds(most) if least == most else f"up to {seconds(most)}"
    return f"first failure after {seconds(race['advised'][1])} of tests, against {own} in pytest's order"


def so_far(savings: dict[str, Any]) -> str:
    count, (least, most) = savings["failing_runs"], savings["seconds"]
    if not count:
        return "nothing saved or proven yet, as no reordered run has failed"
    runs = f"over {count} failing run{'s' * (count > 1)}"
    if least == most:
        total = f"{'saved' if most >= 0 else 'lost'} {seconds(abs(most))} {runs}"
    else:
        total = f"saved up to {seconds(most)} {runs}" if most > 0 else f"lost at least {seconds(abs(most))} {runs}"
    if savings["proven"] == "worse":
        return f"reordering {total}, proven slower, so pytest's own order is used"
    if savings["proven"] == "better":
        return f"{total}, proven faster at 95% confidence"
    if savings["partial_runs"] == count:
        return f"{total}, not proven (runs with -x or -n cannot prove it)"
    return f"{total}, not proven yet"


def seconds(time: float) -> str:
    return f"{time:.{3 if time < 0.1 else 2 if time < 10 else 0}f}s"
