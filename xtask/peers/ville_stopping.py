"""For each case of the JSON job in the argument, prints ville's mean stopping time at its default and best cap."""

import json
import sys

import numpy as np
import ville

# The default first.
BET_CAPS = (0.5, 0.25, 0.9)


def stopping_time(gains: list[tuple[float, float]], alpha: float, cut: int, cap: float, seed: int) -> int:
    values, chances = zip(*gains, strict=True)
    draws = np.random.default_rng(seed).choice(values, size=cut, p=chances)
    # Most runs stop early, and the test's cost grows with the length that it is given.
    for length in (cut // 16, cut // 4, cut):
        test = ville.BettingTest(0.0, bounds=(-1.0, 1.0), alternative="greater", alpha=alpha, c=cap)
        stopped = test.fit(draws[:length]).stopping_time()
        if stopped is not None:
            return int(stopped)
    return cut


def main() -> None:
    job = json.loads(sys.argv[1])
    means = []
    for case in job["cases"]:
        times = [
            [stopping_time(case["gains"], job["alpha"], case["cut"], cap, seed) for seed in range(job["runs"])]
            for cap in BET_CAPS
        ]
        each = np.mean(times, axis=1)
        means.append([float(each[0]), float(each.min())])
    print(json.dumps(means))


if __name__ == "__main__":
    main()
