"""Injects faults into a project's source, one at a time, and records a whole run of pytest on each version.

usage: faults.py PROJECT SOURCE COUNT     Writes PROJECT/versions.json, unless it has COUNT faults already.

It is also the plugin that records each run.
"""

import ast
import copy
import json
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Generator, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pytest

OPPOSITES: dict[type, type] = {
    ast.Eq: ast.NotEq,
    ast.Lt: ast.GtE,
    ast.Gt: ast.LtE,
    ast.Is: ast.IsNot,
    ast.In: ast.NotIn,
    ast.Add: ast.Sub,
    ast.Mult: ast.FloorDiv,
    ast.And: ast.Or,
}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}
# A version whose suite takes this many times the usual is taken to hang.
PATIENCE = 4

# For each test, the seconds of its three phases, and whether it failed.
results: dict[str, list[float]] = {}


class Edit(NamedTuple):
    file: str
    line: int
    text: str


@cache
def lasting_name(test: str) -> str:
    """Two of marshmallow's tests have the clock in their names, which would differ from version to version."""
    has_clock = "test_invalid_datetime_deserialization" in test and re.search(r"\d:\d", test)
    return re.sub(r"\d", "0", test) if has_clock else test


def timed(item: pytest.Item, phase: int) -> Generator[None, Any, None]:
    """Keeps a phase's CPU seconds, which other work on the machine disturbs less than the clock's."""
    began = time.process_time()
    yield
    results.setdefault(lasting_name(item.nodeid), [0.0, 0.0, 0.0, False])[phase] = time.process_time() - began


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, Any, None]:
    yield from timed(item, 0)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, None]:
    yield from timed(item, 1)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_teardown(item: pytest.Item) -> Generator[None, Any, None]:
    yield from timed(item, 2)


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.failed:
        results[lasting_name(report.nodeid)][3] = True


def pytest_sessionfinish() -> None:
    Path("results.json").write_text(json.dumps(results))


def mutations(node: ast.AST) -> Iterator[tuple[ast.expr | ast.stmt, str]]:
    """The usual operators of mutation testing, each as a node and the text that replaces it."""
    if isinstance(node, ast.If | ast.IfExp):
        yield node.test, f"(not ({ast.unparse(node.test)}))"
    elif isinstance(node, ast.Compare) and type(node.ops[0]) in OPPOSITES:
        compared = copy.copy(node)
        compared.ops = [OPPOSITES[type(node.ops[0])](), *node.ops[1:]]
        yield node, f"({ast.unparse(compared)})"
    elif isinstance(node, ast.BinOp | ast.BoolOp) and type(node.op) in OPPOSITES:
        changed = copy.copy(node)
        changed.op = OPPOSITES[type(node.op)]()
        yield node, f"({ast.unparse(changed)})"
    elif isinstance(node, ast.Constant) and isinstance(node.value, int):
        yield node, repr(not node.value if isinstance(node.value, bool) else node.value + 1)
    elif isinstance(node, ast.Return) and node.value:
        yield node.value, "None"
    elif isinstance(node, ast.Raise | ast.AugAssign) or isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        yield node, "pass"


def edits(project: Path, folder: str) -> list[Edit]:
    """Every fault that can be made on one line of a function."""
    found = set()
    for path in (project / folder).rglob("*.py"):
        text = path.read_bytes()
        lines = text.split(b"\n")
        functions = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef))
        nodes = (node for function in functions for statement in function.body for node in ast.walk(statement))
        for node, new in (mutation for site in nodes for mutation in mutations(site)):
            if node.lineno == node.end_lineno:
                old = lines[node.lineno - 1]
                line = old[: node.col_offset].decode() + new + old[node.end_col_offset :].decode()
                found.add(Edit(str(path.relative_to(project)), node.lineno - 1, line))
    return sorted(found)


def environment(project: Path, source: str) -> dict[str, str]:
    """The project is imported from its folder. Python would take a file that changed within a second for its cache."""
    paths = os.pathsep.join([str((project / source).parent), str(Path(__file__).parent)])
    return {**os.environ, "PYTHONPATH": paths, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}


def run(project: Path, source: str, seconds: float | None) -> Any:
    """Each test's result, or None if the suite hung or could not be collected: no order matters then."""
    command = [sys.executable, "-m", "pytest", "tests", "-p", "faults", "-p", "no:cacheprovider", "--tb=no", "-q"]
    try:
        ended = subprocess.run(
            command, cwd=project, env=environment(project, source), capture_output=True, timeout=seconds, check=False
        )
    except subprocess.TimeoutExpired:
        return None
    return json.loads((project / "results.json").read_text()) if ended.returncode in (0, 1) else None


def record(project: Path, source: str, count: int) -> dict[str, Any]:
    began = time.monotonic()
    clean = run(project, source, None)
    limit = PATIENCE * (time.monotonic() - began)
    if not clean or any(result[3] for result in clean.values()):
        sys.exit(f"the suite of {project} does not pass")
    versions: dict[str, Any] = {"passing": [clean], "faults": []}
    candidates = edits(project, source)
    random.Random(0).shuffle(candidates)
    if (run(project, source, None) or {}).keys() != clean.keys():
        sys.exit(f"the names of the tests of {project} change from run to run")
    while len(versions["faults"]) < count:
        edit = candidates.pop()
        path = project / edit.file
        original = path.read_bytes()
        lines = original.split(b"\n")
        lines[edit.line] = edit.text.encode()
        try:
            path.write_bytes(b"\n".join(lines))
            found = run(project, source, limit)
        finally:
            path.write_bytes(original)
        if found and found.keys() == clean.keys():
            if any(result[3] for result in found.values()):
                versions["faults"].append({"edit": edit, "results": found})
            else:
                versions["passing"].append(found)
    return versions


def main(project: Path, source: str, count: int) -> None:
    stored = project / "versions.json"
    if not stored.exists() or len(json.loads(stored.read_text())["faults"]) < count:
        stored.write_text(json.dumps(record(project, source, count)))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2], int(sys.argv[3]))
