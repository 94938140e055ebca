"""Times the Python package, and prints JSON. The votes and the queries are left in a folder, for Rust to time too.

Arguments: that folder, a CNF file, and how many calls, trials, rows and queries.
"""

import json
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import optuna

import palo

folder, theory_file = Path(sys.argv[1]), sys.argv[2]
calls, trials, rows, queries = map(int, sys.argv[3:])
made = 0


def least_seconds(work: Callable[[], object]) -> float:
    def seconds() -> float:
        began = time.process_time()
        work()
        return time.process_time() - began

    return min(seconds() for _ in range(3))


def is_right(candidate: int, problem: int) -> bool:
    global made
    made += 1
    return (problem * 7919 + candidate * 104729) % 1000 < 500 + candidate


def each_call(work: Callable[[], object]) -> float:
    global made
    made = 0
    return least_seconds(work) / (made / 3)


def cost(values: dict[str, Any]) -> float:
    return float(sum((value - 0.3) ** 2 for value in values.values()) + random.gauss(0, 0.02))


def optuna_search() -> None:
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(lambda trial: cost({name: trial.suggest_float(name, 0, 1) for name in space}), n_trials=trials)


optuna.logging.set_verbosity(optuna.logging.WARNING)
space = {f"x{place}": palo.Real(0, 1, default=0.8) for place in range(6)}
shared: dict[str, Any] = {"range": (0, 1), "budget": calls}
problems = range(calls // 10)
figures = {
    "compare": each_call(lambda: palo.compare({it: it for it in range(20)}, is_right, range(calls), **shared)),
    "propose": each_call(lambda: palo.climb(0, is_right, problems, propose=lambda _, past: len(past), **shared)),
    "neighbours": each_call(lambda: palo.climb(0, is_right, range(calls), neighbours=lambda it: [it + 1], **shared)),
    "tune": least_seconds(lambda: palo.tune(cost, space, runs=trials)) / trials,
    "optuna": least_seconds(optuna_search) / trials,
}

generator = np.random.default_rng(0)
labels = generator.integers(0, 3, rows)
is_correct = generator.random((rows, 20)) < np.linspace(0.5, 0.95, 20)
votes = np.where(generator.random((rows, 20)) < 0.2, (labels[:, None] + ~is_correct) % 3, -1)
header = ",".join([*(f"r{rule}" for rule in range(20)), "label"])
np.savetxt(folder / "votes.csv", np.column_stack([votes, labels]), "%d", ",", header=header, comments="")
figures["rules"] = least_seconds(lambda: palo.rules(votes, labels))

variables = palo.Theory(theory_file).variables
clauses = generator.integers(1, variables + 1, (queries, 3), dtype=np.int32) * generator.choice([1, -1], (queries, 3))
np.savetxt(folder / "queries.txt", np.column_stack([clauses, np.zeros(queries)]), "%d")
figures["theory"] = least_seconds(lambda: palo.Theory(theory_file).entails_all(clauses))
print(json.dumps(figures))
