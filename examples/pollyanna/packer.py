"""Prints examples of bin packing for `palo pollyanna`: python3 packer.py TEACHER COUNT [SEED]"""

import json
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any

CAPACITY, SMALLEST, LARGEST, MOST_ITEMS = 100, 10, 60, 25

# A teacher gives each bin a key, and accepts those with the least. `gap` is the space that the item would leave.
Teacher = Callable[[int, bool, int], Any]
TEACHERS: dict[str, Teacher] = {
    "best-fit": lambda gap, is_new, place: gap,
    "worst-fit": lambda gap, is_new, place: (is_new, -gap),
    # Best fit, but it would sooner open a bin than leave a gap that no item fits.
    "no-slivers": lambda gap, is_new, place: (0 < gap < SMALLEST, gap),
    # Worst fit, but it finishes a bin when it can, with the least gap.
    "finisher": lambda gap, is_new, place: (0, gap) if gap < SMALLEST else (1, is_new, -gap),
    "first-fit": lambda gap, is_new, place: place,
}


def episode(teacher: Teacher, rng: random.Random) -> Iterator[dict[str, Any]]:
    """The decisions of one run in which at least two open bins have room, since the others teach little."""
    loads: dict[str, int] = {}
    for _ in range(MOST_ITEMS):
        size, bins = rng.randint(SMALLEST, LARGEST), {**loads, "new": 0}
        keys = {
            name: teacher(CAPACITY - load - size, name == "new", place)
            for place, (name, load) in enumerate(bins.items())
            if load + size <= CAPACITY
        }
        choice = [name for name, key in keys.items() if key == min(keys.values())]
        if len(keys) > 2:
            facts = {"capacity": CAPACITY, "smallest": SMALLEST, "size": size, "load": bins}
            yield {**facts, "options": list(keys), "choice": choice}
        name = rng.choice(choice)
        loads[chr(ord("A") + len(loads)) if name == "new" else name] = bins[name] + size


def main(teacher: str, count: str, seed: str = "0") -> None:
    rng, left = random.Random(int(seed)), int(count)
    while left:
        # One example from each run, so that the examples are independent.
        if decisions := list(episode(TEACHERS[teacher], rng)):
            print(json.dumps(rng.choice(decisions)))
            left -= 1


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4) or sys.argv[1] not in TEACHERS:
        sys.exit(f"{__doc__}\nThe teachers are {', '.join(TEACHERS)}.")
    main(*sys.argv[1:])
