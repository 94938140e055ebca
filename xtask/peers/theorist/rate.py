"""Times clingo and the palo binary on one workload, checks that they agree, and prints CPU seconds as JSON.

The arguments are the binary and a folder with theory.th, queries.txt, rules.lp and facts.lp. The last has a line of
facts for each individual, whose name comes first as a comment. The rules derive answer(INDIVIDUAL, VALUE).
"""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import clingo

REPEATS = 3
# Asked one at a time, clingo is timed on no more individuals than this.
SAMPLE = 1000


def solve(program: str) -> dict[str, str]:
    control = clingo.Control(["--warn=none"])
    control.add("base", [], program)
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        # One string is much quicker to fetch than a Python object for each atom.
        atoms = str(next(iter(models))).split()
    return dict(atom[len("answer(") : -1].split(",") for atom in atoms)


def least(work: Callable[[], object], clock: Callable[[], float]) -> float:
    times = []
    for _ in range(REPEATS):
        began = clock()
        work()
        times.append(clock() - began)
    return min(times)


def children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    palo, folder = sys.argv[1], Path(sys.argv[2])
    rules, lines = (folder / "rules.lp").read_text(), (folder / "facts.lp").read_text().splitlines()
    command = [palo, "theorist", "ask", str(folder / "theory.th"), "--queries", str(folder / "queries.txt")]

    expected = solve(rules + "\n".join(lines))
    answers = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    for line, answer in zip(lines, answers, strict=True):
        if answer.split()[-1] != expected.get(line.split()[1], "unknown"):
            sys.exit(f"palo says {answer}, and clingo does not, for {line}")

    sample = lines[:SAMPLE]
    seconds = {
        "batch": least(lambda: solve(rules + (folder / "facts.lp").read_text()), time.process_time),
        "singly": least(lambda: [solve(rules + line) for line in sample], time.process_time) / len(sample) * len(lines),
        "command": least(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True), children_time),
    }
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
