"""Fits on the even instances of an ASlib scenario, and scores on the odd ones.

usage: portfolios.py PALO SCENARIO SEEDS     Prints JSON, with a record for each seed of the shuffle.
"""

import gzip
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

# The time in which each solver solves an instance, or None.
Instance = dict[str, float | None]


def time_to_solution(order: list[str], instances: list[Instance], cutoff: float) -> float:
    total = 0.0
    for instance in instances:
        for time in (instance[solver] for solver in order):
            total += cutoff if time is None else time
            if time is not None:
                break
    return total


def par10(schedule: list[tuple[str, float]], instances: list[Instance], cutoff: float) -> float:
    assert sum(time for _, time in schedule) <= cutoff

    def cost(instance: Instance) -> float:
        clock = 0.0
        for solver, given in schedule:
            if (time := instance[solver]) is not None and time <= given:
                return clock + time
            clock += given
        return 10 * cutoff

    return sum(map(cost, instances))


def greedy(instances: list[Instance], cutoff: float) -> list[str]:
    """Next comes the solver that solves the most open instances for its time."""
    order: list[str] = []
    left = list(instances[0])
    while left:
        solved = {solver: sum(instance[solver] is not None for instance in instances) for solver in left}
        rates = {solver: solved[solver] / max(time_to_solution([solver], instances, cutoff), 1e-9) for solver in left}
        order.append(max(left, key=rates.__getitem__))
        left.remove(order[-1])
        instances = [instance for instance in instances if instance[order[-1]] is None]
    return order


def solvable(instances: list[Instance]) -> list[Instance]:
    """Every order costs the same on the others, which would only hide the differences."""
    return [instance for instance in instances if any(time is not None for time in instance.values())]


def main(palo: str, scenario: Path, seeds: int) -> None:
    cutoff = float(re.findall(r"algorithm_cutoff_time:\s*(\S+)", (scenario / "description.txt").read_text())[0])
    path = next(scenario.glob("algorithm_runs.arff*"))
    text = (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()
    header, data = re.split(r"(?i)@data\s+", text)
    lines: dict[str, list[str]] = defaultdict(list)
    instances: dict[str, Instance] = defaultdict(dict)
    for line in data.split():
        name, _, solver, time, status = line.split(",")
        lines[name].append(line + "\n")
        instances[name][solver] = float(time) if status == "ok" else None
    fitted, held_out = list(instances.values())[::2], list(instances.values())[1::2]
    start = list(fitted[0])
    baseline = time_to_solution(greedy(solvable(fitted), cutoff), solvable(held_out), cutoff)
    single_best = min(start, key=lambda solver: par10([(solver, cutoff)], fitted, cutoff))
    alone = par10([(single_best, cutoff)], held_out, cutoff)

    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(scenario / "description.txt", folder)
        rows = "".join(line for group in list(lines.values())[::2] for line in group)
        Path(folder, "algorithm_runs.arff").write_text(f"{header}@DATA\n{rows}")

        def ask(seed: int, *options: str) -> Any:
            command = [palo, "order", folder, "--json", "--jobs", "1", "--seed", str(seed), *options]
            return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

        def record(seed: int) -> dict[str, Any]:
            order, schedule = ask(seed), ask(seed, "--schedule")
            figures = {"is_unchanged": order["result"] == start}
            for which in ("result", "best_guess"):
                figures[f"order_{which}"] = time_to_solution(order[which], solvable(held_out), cutoff) / baseline
                figures[f"schedule_{which}"] = par10(schedule[which], held_out, cutoff) / alone
            figures["order_start"] = time_to_solution(start, solvable(held_out), cutoff) / baseline
            figures["schedule_start"] = par10(schedule["certificate"]["start"], held_out, cutoff) / alone
            return {**figures, "order_outcome": order["outcome"], "schedule_outcome": schedule["outcome"]}

        print(json.dumps([record(seed) for seed in range(seeds)]))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
