"""Random spaces, saved by ConfigSpace and run by `palo tune`. Arguments: PALO SPACES.

Prints a line of JSON for each format. See xtask/src/tune/agreement.rs.
"""

import json
import random
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import ConfigSpace as cs
from ConfigSpace.read_and_write import pcs_new

CHOICES: list[list[Any]] = [["x", "y", "n"], ["1.1", "1.10", "1.2"], ["01", "1", "001"], [1, 2, 4], [True, False]]
PROGRAM = 'echo "$*" >> calls; echo "$*" | cksum | cut -d " " -f 1'


def hyperparameter(name: str, rng: random.Random) -> Any:
    kind = rng.randrange(5)
    if kind == 0:
        return cs.Integer(name, (1, 4), default=rng.randint(1, 4), log=rng.random() < 0.3)
    if kind == 1:
        return cs.OrdinalHyperparameter(name, ["low", "mid", "high"], default_value="mid")
    if kind == 2:
        return cs.Float(name, (1e-5, 1.0), default=0.01, log=rng.random() < 0.5)
    return cs.CategoricalHyperparameter(name, rng.choice(CHOICES))


def values(parameter: Any) -> list[Any]:
    if isinstance(parameter, cs.UniformFloatHyperparameter):
        return [0.004, 0.3]
    return list(getattr(parameter, "choices", None) or getattr(parameter, "sequence", None) or [2, 3])


def condition(child: Any, parent: Any, rng: random.Random) -> Any:
    kinds = [] if isinstance(parent, cs.CategoricalHyperparameter) else [cs.LessThanCondition, cs.GreaterThanCondition]
    if not isinstance(parent, cs.UniformFloatHyperparameter):
        kinds += [cs.EqualsCondition, cs.NotEqualsCondition, cs.InCondition]
    kind = rng.choice(kinds)
    some = rng.sample(values(parent), 2)
    return kind(child, parent, some if kind is cs.InCondition else some[0])


def random_space(rng: random.Random) -> Any:
    space, parameters = cs.ConfigurationSpace(), [hyperparameter(name, rng) for name in "abcde"]
    space.add(parameters)
    for place, child in enumerate(parameters):
        parts = [
            condition(child, parent, rng) for parent in rng.sample(parameters[:place], min(place, rng.randrange(3)))
        ]
        if parts:
            space.add(rng.choice([cs.AndConjunction, cs.OrConjunction])(*parts) if len(parts) > 1 else parts[0])
    discrete = [it for it in parameters if not isinstance(it, cs.UniformFloatHyperparameter)]
    clauses = [cs.ForbiddenEqualsClause(it, rng.choice(values(it))) for it in rng.sample(discrete, 2)]
    space.add(cs.ForbiddenAndConjunction(*clauses))
    return space


def is_valid(space: Any, call: str) -> bool:
    """Whether ConfigSpace has just these parameters active, and allows their values."""
    words = call.split()
    given = {}
    for name, text in zip((word.removeprefix("--") for word in words[::2]), words[1::2], strict=True):
        is_number = isinstance(space[name], cs.UniformFloatHyperparameter | cs.UniformIntegerHyperparameter)
        given[name] = json.loads(text) if is_number else {str(it): it for it in values(space[name])}[text]
    try:
        cs.Configuration(space, given)
    except ValueError:
        return False
    return True


def tally(palo: str, space: Any, form: str, counts: Counter[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"space.{form}")
        if form == "pcs":
            path.write_text(pcs_new.write(space))
        else:
            (space.to_json if form == "json" else space.to_yaml)(path)
        command = [palo, "tune", "--space", path.name, "--runs", "80", "--cost", "stdout", "--"]
        ran = subprocess.run(
            [*command, "sh", "-c", PROGRAM, "sh", "{params}"], cwd=folder, capture_output=True, check=False
        )
        calls = set(Path(folder, "calls").read_text().splitlines()) if ran.returncode == 0 else set()
        invalid = [call for call in calls if not is_valid(space, call)]
        counts.update(spaces=1, refused=int(ran.returncode != 0), configurations=len(calls), invalid=len(invalid))
        if invalid or ran.returncode:
            print(path.read_text(), ran.stderr.decode(), invalid[:3], file=sys.stderr)


def main() -> None:
    warnings.simplefilter("ignore")
    palo, wanted, rng = sys.argv[1], int(sys.argv[2]), random.Random(0)
    spaces: list[Any] = []
    while len(spaces) < wanted:
        try:
            spaces.append(random_space(rng))
        except ValueError:  # Its default is forbidden, or it has too few discrete parameters.
            continue
    for form in ["json", "yaml", "pcs"]:
        counts: Counter[str] = Counter()
        for space in spaces:
            tally(palo, space, form, counts)
        print(json.dumps({"format": form, "version": cs.__version__, **counts}))


if __name__ == "__main__":
    main()
