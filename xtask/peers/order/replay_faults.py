"""Replays histories of commits to a project, and asks each method's real plugin for its order before every run.

usage: replay_faults.py PROJECT SOURCE HISTORIES     Prints JSON: each method's seconds to a first failure.

pytest collects the suite once. Each commit is then written to the files, and a plugin's hooks are called as pytest would
call them, with the reports that faults.py recorded for that version. It is also the plugin that does so.
"""

import itertools
import json
import os
import random
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import pytest
from faults import Edit, edits, environment, lasting_name

RUNS = 70
# The chances that a commit to sound code has a fault, that the next commit leaves it in, and that one also edits a test.
BREAKS, STAYS_BROKEN, EDITS_TEST = 0.4, 0.3, 0.3
# pytest-ranking's weights for speed, recent failures and likeness to changed files, in every ratio of these.
WEIGHTS = [it for it in itertools.product((0, 1, 10, 100, 1000), repeat=3) if 1 in it]

Results = dict[str, list[float]]
Setting = tuple[tuple[int, ...], str]


class Commit(NamedTuple):
    files: dict[Path, str]
    results: Results


@cache
def sites_in(project: Path, folder: str) -> list[Edit]:
    return edits(project, folder)


def history(project: Path, source: str, seed: int) -> list[Commit]:
    """Besides any fault, each commit edits one to three lines, drawn as the faults' lines are."""
    versions, chance = json.loads((project / "versions.json").read_text()), random.Random(seed)
    sites, test_sites = sites_in(project, source), sites_in(project, "tests")
    faults = chance.sample(versions["faults"], len(versions["faults"]))
    commits, fault = [Commit({}, versions["passing"][0])], None
    notes: dict[str, dict[int, int]] = defaultdict(dict)
    for number in range(1, RUNS):
        before = fault
        if not fault or chance.random() >= STAYS_BROKEN:
            fault = faults[number % len(faults)] if chance.random() < BREAKS else None
        harmless = chance.sample(sites, chance.randint(1, 3) - (fault is not before))
        harmless += chance.sample(test_sites, chance.random() < EDITS_TEST)
        for edit in harmless:
            notes[edit.file][edit.line] = number
        files = {}
        for file in {edit.file for edit in harmless} | {it["edit"][0] for it in (before, fault) if it}:
            lines = (project / file).read_text().split("\n")
            if fault and (edit := Edit(*fault["edit"])).file == file:
                lines[edit.line] = edit.text
            # Neither plugin tells a comment from code.
            for line, note in notes[file].items():
                lines[line] += f"  # {note}"
            files[project / file] = "\n".join(lines)
        commits.append(Commit(files, fault["results"] if fault else chance.choice(versions["passing"])))
    return commits


def checked_out(commits: list[Commit]) -> Iterator[Results]:
    originals = {path: path.read_bytes() for commit in commits for path in commit.files}
    try:
        for commit in commits:
            for path, text in commit.files.items():
                path.write_text(text)
            yield commit.results
    finally:
        for path, original in originals.items():
            path.write_bytes(original)


def time_to_failure(items: list[pytest.Item], results: Results) -> float:
    ran = [results[lasting_name(item.nodeid)] for item in items]
    first = next((place for place, result in enumerate(ran) if result[3]), -1)
    return sum(sum(result[:3]) for result in ran[: first + 1])


def report(items: list[pytest.Item], results: Results, hook: Callable[[Any], None]) -> None:
    for item in items:
        *seconds, has_failed = results[lasting_name(item.nodeid)]
        for when, duration in zip(("setup", "call", "teardown"), seconds, strict=True):
            outcome = "failed" if has_failed and when == "call" else "passed"
            hook(SimpleNamespace(nodeid=item.nodeid, when=when, duration=duration, outcome=outcome, skipped=False))


def palo(session: pytest.Session, commits: list[Commit], totals: dict[str, float]) -> None:
    from pytest_palo._plugin import Plugin, history_folder

    own, is_proven = list(session.items), False
    shutil.rmtree(history_folder(session.config))
    for number, results in enumerate(checked_out(commits), 1):
        plugin = Plugin(session.config)
        plugin.pytest_sessionstart()
        list(plugin.pytest_collection_finish(session))
        totals["own"] += time_to_failure(own, results)
        totals["palo"] += time_to_failure(session.items, results)
        totals["failing"] += any(result[3] for result in results.values())
        report(session.items, results, plugin.timing.pytest_runtest_logreport)
        plugin.pytest_sessionfinish()
        assert "history" in plugin.said or "proven" in plugin.said, plugin.said
        if "proven faster" in plugin.said and not is_proven:
            totals["proofs"] += 1
            totals["proven_at"] += number
            is_proven = True
        session.config.pluginmanager.unregister(plugin.timing)
        session.items[:] = own


def ranking(session: pytest.Session, histories: list[list[Commit]]) -> dict[str, Any]:
    """pytest-ranking's best setting, in hindsight. The five best weights are also tried on functions and on modules."""
    totals: dict[Setting, float] = defaultdict(float)
    for commits in histories:
        rank(session, commits, [(weights, "put") for weights in WEIGHTS], totals)
    leaders = sorted(totals, key=totals.__getitem__)[:5]
    for commits in histories:
        rank(session, commits, [(it, level) for it, _ in leaders for level in ("function", "module")], totals)
    weights, level = best = min(totals, key=totals.__getitem__)
    return {"ranking": totals[best], "weights": "-".join(map(str, weights)), "level": level}


def rank(session: pytest.Session, commits: list[Commit], settings: list[Setting], totals: dict[Setting, float]) -> None:
    """What the plugin learns does not depend on its setting."""
    from pytest_ranking import plugin

    stored: dict[str, Any] = {}
    defaults = {"weight": "1-0-0", "level": "put", "replay": None, "hist-len": 50, "seed": 0}
    config = SimpleNamespace(
        cache=SimpleNamespace(get=stored.get, set=stored.__setitem__),
        rootpath=session.config.rootpath,
        getoption=lambda name: defaults[name.removeprefix("--rank-")],
        getini=lambda name: None,
    )
    for results in checked_out(commits):
        runner = plugin.RTPRunner(config)
        for weights, level in settings if any(result[3] for result in results.values()) else ():
            items, runner.weights, runner.level = list(session.items), [it / sum(weights) for it in weights], level
            runner.run_rtp(items)
            totals[weights, level] += time_to_failure(items, results)
        report(session.items, results, runner.pytest_runtest_logreport)
        runner.pytest_sessionfinish(session, 0)


def pytest_runtestloop(session: pytest.Session) -> bool:
    project, (source, count) = session.config.rootpath, json.loads(os.environ["REPLAY"])
    histories = [history(project, source, seed) for seed in range(int(count))]
    totals: dict[str, float] = defaultdict(float, tests=len(session.items), proofs=0, proven_at=0)
    for commits in histories:
        palo(session, commits, totals)
    # The peer takes minutes, so its result is kept for as long as the faults are.
    kept = project / f"ranking-{count}.json"
    if not kept.exists() or kept.stat().st_mtime < (project / "versions.json").stat().st_mtime:
        kept.write_text(json.dumps(ranking(session, histories)))
    (project / "totals.json").write_text(json.dumps(totals | json.loads(kept.read_text())))
    return True


def main(project: Path, source: str, *options: str) -> None:
    command = [sys.executable, "-m", "pytest", "tests", "-p", "replay_faults", "--rootdir", str(project)]
    variables = {**environment(project, source), "REPLAY": json.dumps([source, *options])}
    subprocess.run(command, cwd=project, env=variables, stdout=sys.stderr, check=True)
    print((project / "totals.json").read_text())


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *sys.argv[2:])
