"""Prints the defects that flamapy finds in a UVL file, and the CPU seconds that it took, as JSON.

flamapy has no operation for redundant constraints, so those come from its own clauses for each constraint.
"""

import json
import re
import sys
import time
from pathlib import Path
from typing import Any

from flamapy.metamodels.fm_metamodel.transformations import UVLReader
from flamapy.metamodels.pysat_metamodel.operations import (
    PySATCoreFeatures,
    PySATDeadFeatures,
    PySATFalseOptionalFeatures,
)
from flamapy.metamodels.pysat_metamodel.transformations import FmToPysat
from pysat.solvers import Solver


def names(features: list[Any]) -> set[str]:
    return {str(getattr(feature, "name", feature)).strip('"') for feature in features}


def redundant(model: Any, variables: dict[str, int]) -> int:
    """How many constraints follow from the tree and the other constraints."""

    def number(literal: str) -> int:
        return -variables[literal[1:]] if literal.startswith("-") else variables[literal]

    constraints = [[list(map(number, clause)) for clause in it.ast.get_clauses()] for it in model.get_constraints()]
    model.ctcs = []
    solver = Solver(bootstrap_with=FmToPysat(model).transform().get_all_clauses().clauses)
    switches = list(range(len(variables) + 1, len(variables) + 1 + len(constraints)))
    for switch, clauses in zip(switches, constraints, strict=True):
        solver.append_formula([[-switch, *clause] for clause in clauses])
    count = 0
    for place, clauses in enumerate(constraints):
        others = switches[:place] + switches[place + 1 :]
        count += not any(solver.solve(others + [-literal for literal in clause]) for clause in clauses)
    return count


def main(path: str) -> None:
    # Its parser refuses the descriptions that FeatureIDE writes, so it gets a copy without attributes.
    bare = Path(path).with_suffix(".bare.uvl")
    bare.write_text(re.sub(r" \{.*\}$", "", Path(path).read_text(), flags=re.MULTILINE))
    began = time.process_time()
    model = UVLReader(str(bare)).transform()
    clauses = FmToPysat(model).transform()
    core, dead, optional = (
        names(operation().execute(clauses).get_result())
        for operation in (PySATCoreFeatures, PySATDeadFeatures, PySATFalseOptionalFeatures)
    )
    seconds = time.process_time() - began
    # It also lists every optional child of a dead feature.
    found = {"core": sorted(core), "dead": sorted(dead), "false_optional": sorted(optional - dead)}
    print(json.dumps({**found, "redundant": redundant(model, clauses.variables), "seconds": seconds}))


if __name__ == "__main__":
    main(sys.argv[1])
