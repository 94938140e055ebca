"""Replays the second half of a CI history, with every method refitted before each cycle.

usage: histories.py PALO HISTORY.csv.gz     Prints JSON: each method's time to a first failure, over the file order's.
"""

import csv
import gzip
import itertools
import json
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any, NamedTuple

from pytest_ranking import const, plugin


class Row(NamedTuple):
    test: str
    time: float
    failed: bool


Cycle = list[Row]
Key = Callable[[str], Any]


def read(path: str) -> list[Cycle]:
    with gzip.open(path, "rt") as file:
        lines = file.read().splitlines()
    is_retecs = ";" in lines[0]
    retecs, rtci = ("Cycle", "Name", "Duration", "Verdict"), ("cycle_id", "test_class_name", "time", "current_failures")
    cycle, test, time, failures = retecs if is_retecs else rtci
    cycles: dict[str, Cycle] = defaultdict(list)
    for row in csv.DictReader(lines, delimiter=";" if is_retecs else ","):
        cycles[row[cycle]].append(Row(row[test], float(row[time]), float(row[failures]) > 0))
    return list(cycles.values())


def time_to_failure(cycle: Cycle, key: Key) -> float:
    rows = sorted(cycle, key=lambda row: key(row.test))
    first = next(place for place, row in enumerate(rows) if row.failed)
    return sum(row.time for row in rows[: first + 1])


def smith(cycles: list[Cycle], failed_last_first: bool) -> Key:
    """Failures per second, with a failure rate that begins at that of all the tests."""
    rows = [row for cycle in cycles for row in cycle]
    runs, failures = Counter(row.test for row in rows), Counter(row.test for row in rows if row.failed)
    times: dict[str, float] = defaultdict(float)
    for row in rows:
        times[row.test] += row.time
    failed_last = {row.test: row.failed and failed_last_first for row in rows}
    base_rate, mean_time = (failures.total() + 1) / (len(rows) + 2), sum(times.values()) / len(rows)

    def key(test: str) -> tuple[bool, float]:
        time = times[test] / runs[test] if runs[test] else mean_time
        return not failed_last.get(test), -(failures[test] + base_rate) / (runs[test] + 1) / max(time, 1e-3)

    return key


class PytestRanking:
    """The plugin's own code. These histories have no changed files, so only speed and recent failures have weights."""

    # Each is speed's and then failures'. A failure's weight falls to nothing over the history's length.
    SETTINGS = tuple(
        itertools.product([(1, 0), (0, 1), *((10 ** (power / 2), 1) for power in range(-6, 7))], (1, 5, 20, 50, 200))
    )

    def __init__(self) -> None:
        self.configs = {}
        for _, length in self.SETTINGS:
            cache: dict[str, Any] = {}
            self.configs[length] = SimpleNamespace(cache=SimpleNamespace(get=cache.get, set=cache.__setitem__))

    def learn(self, cycle: Cycle) -> None:
        outcomes = {True: "failed", False: "passed"}
        reports = [SimpleNamespace(nodeid=row.test, duration=row.time, outcome=outcomes[row.failed]) for row in cycle]
        for length, config in self.configs.items():
            plugin.compute_test_features(config, reports, length)

    def keys(self, cycle: Cycle) -> Iterator[tuple[str, Key]]:
        for (speed, failures), length in self.SETTINGS:
            tests = dict.fromkeys(row.test for row in cycle)
            items = [SimpleNamespace(nodeid=test, get_closest_marker=lambda _: None) for test in tests]
            runner = plugin.RTPRunner.__new__(plugin.RTPRunner)
            vars(runner).update(
                config=self.configs[length],
                weights=[speed / (speed + failures), failures / (speed + failures), 0],
                level=const.DEFAULT_LEVEL,
                replay_file=None,
                log={},
                chgtracker=SimpleNamespace(compute_test_suite_similarity=len, num_delta_files=0, runtime=0),
            )
            runner.run_rtp(items)
            places = {item.nodeid: place for place, item in enumerate(items)}
            yield f"`{speed:.4g}-{failures}-0`, length {length}", places.__getitem__


def ask_palo(palo: str, cycles: list[Cycle]) -> Any:
    rows = (f"{number};{row.test};{row.time};{row.failed:d}\n" for number, cycle in enumerate(cycles) for row in cycle)
    table = "Cycle;Name;Duration;Verdict\n" + "".join(rows)
    command = [palo, "order", "-", "--json", "--jobs", "1"]
    return json.loads(subprocess.run(command, input=table, capture_output=True, text=True, check=True).stdout)


def following(answer: Any) -> Key:
    places = {test: place for place, test in enumerate(answer["result"])}
    return lambda test: places.get(test, answer["unseen_at"] - 0.5)


def first_proof(palo: str, cycles: list[Cycle]) -> int | None:
    counts = range(1, len(cycles) + 1)
    return next((count for count in counts if ask_palo(palo, cycles[:count])["outcome"] == "improved"), None)


def main(palo: str, path: str) -> None:
    cycles = read(path)
    half = len(cycles) // 2
    fitted_once, ranking = smith(cycles[:half], failed_last_first=False), PytestRanking()
    totals: dict[str, float] = defaultdict(float)
    for number, cycle in enumerate(cycles):
        if number >= half and any(row.failed for row in cycle):
            keys: dict[str, Key] = {
                "file": lambda _: 0,
                "palo": following(ask_palo(palo, cycles[:number])),
                "smith": fitted_once,
                "failed_last": smith(cycles[:number], failed_last_first=True),
                **dict(ranking.keys(cycle)),
            }
            for method, key in keys.items():
                totals[method] += time_to_failure(cycle, key)
        ranking.learn(cycle)
    shares = {method: total / totals["file"] for method, total in totals.items()}
    best = min((method for method in shares if method.startswith("`")), key=shares.__getitem__)
    print(
        json.dumps(
            {
                **shares,
                "pytest_ranking": shares[best],
                "setting": best,
                "cycles": len(cycles),
                "proven_at": first_proof(palo, cycles),
            }
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
