"""`pytest --palo` from run to run, by the real pytest."""

import json
import re
import shutil
import subprocess
from importlib.metadata import entry_points
from pathlib import Path

import pytest

PAIR = ["test_a.py::test_good", "test_a.py::test_bad"]


@pytest.fixture
def pair(suite):
    suite.write({"test_a.py": "def test_good(): pass\ndef test_bad(): assert False"})
    return suite


def stored(suite):
    return json.loads((suite.histories / "history-1.json").read_text())["body"]


def git(suite, *words):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false", *words]
    subprocess.run(command, cwd=suite.folder, check=True, capture_output=True)


def test_it_is_found_and_imports_nothing_that_it_does_not_need(suite):
    assert entry_points(group="pytest11")["palo"].value == "pytest_palo"
    suite.write({"test_a.py": "import sys\ndef test_it(): print('\\nHAS', *sorted(sys.modules), sep=' ')"})
    unused = suite.run("-p", "pytest_palo", "-s")
    assert [name for name in unused.lines("HAS")[0].split() if "palo" in name] == ["pytest_palo"]
    assert not suite.histories.exists() and not unused.lines("palo")
    assert not {"palo", "numpy"} & set(suite.palo("-s").lines("HAS")[0].split())


def test_a_failure_goes_first_from_the_second_run_and_only_whole_runs_prove_it(pair):
    first, second = pair.palo(), pair.palo("-x")
    assert (first.order, first.code) == (PAIR, 1) and "the next run will be reordered" in first.said
    assert second.order == PAIR[1:] and "saved up to" in second.said and "cannot prove" in second.said
    for _ in range(15):
        pair.remember(PAIR, [(10.0, False), (0.0, True)], advised=[1, 0])
    last = pair.palo()
    assert last.order == PAIR[::-1] and "150s over 17 failing runs, proven faster" in last.said


def test_an_order_that_is_proven_worse_gives_way_to_pytests_own(pair):
    for _ in range(15):
        pair.remember(PAIR, [(0.01, True), (10.0, False)], advised=[1, 0])
    pair.remember(PAIR, [(0.01, False), (0.01, True)])
    ran = pair.palo()
    assert ran.order == PAIR and "proven slower" in ran.said


def test_shared_set_up_is_no_part_of_a_test_and_is_not_saved(suite):
    conftest = "import time, pytest\n@pytest.fixture(scope='session', autouse=True)\ndef up():\n"
    suite.write({"conftest.py": conftest + "    time.sleep(0.4)\n    yield\n    time.sleep(0.4)"})
    suite.write({"test_a.py": "def test_good(): pass\ndef test_bad(): assert False"})
    suite.palo()
    assert suite.palo().order == PAIR[::-1]
    history = stored(suite)
    (race,) = history["races"]
    assert min(race["own"] + race["advised"]) >= 0.4 > max(test[3] for test in history["tests"].values())


def test_changes_point_to_tests_by_names_imports_and_past_failures(suite):
    names = ["alpha", "beta", "gamma", "delta"]
    tests = [f"tests/test_{name}.py::test_it" for name in names]
    bodies = ["pass", "import shop; shop.total", "pass", "pass"]
    suite.write({f"tests/test_{it}.py": f"def test_it(): {body}" for it, body in zip(names, bodies, strict=True)})
    suite.write({"tests/test_gamma.py": "import till\ndef test_it(): pass", "till.py": "import rates", "rates.py": ""})
    suite.write({"shop.py": "def total(): return 1", "prices.csv": "1", "beta.toml": "", ".gitignore": "built.py"})
    git(suite, "init")
    git(suite, "add", ".")
    git(suite, "commit", "-m", "first")

    def first_after(files, failing=None):
        suite.write(files)
        ran = suite.palo("--collect-only", "-qq").order[0]
        suite.remember(tests, [(1.0 if test == tests[0] else 1.1, test == failing) for test in tests])
        return names[tests.index(ran)]

    first_after({})
    assert first_after({"built.py": "import rates", "output.txt": "", "delta.log": ""}) == "alpha"
    assert first_after({"shop.py": "def total(): return 2"}) == "beta"
    assert first_after({"rates.py": "VAT = 1"}) == "gamma"
    assert first_after({"beta.toml": "a = 1"}) == "beta"
    assert first_after({"prices.csv": "22"}, failing=tests[3]) != "delta"
    first_after({})
    assert first_after({"shop.py": "def total(): return 3"}) == "beta"
    assert first_after({"prices.csv": "333"}) == "delta"


@pytest.mark.parametrize("user", ["test_a.py", "test_b.py"])
def test_a_hidden_need_for_order_is_learned_and_is_no_saving(suite, user):
    files = dict.fromkeys(["test_a.py", user], "from state import *\n")
    files["test_a.py"] += "def test_make(): make()\n"
    files[user] += "def test_use(): assert made"
    suite.write({"state.py": "made = []\ndef make(): made.append(1)", **files})
    suite.remember(["test_a.py::test_make", f"{user}::test_use"], [(9.0, False), (0.0, False)])
    assert "will run in order next time" in suite.palo().said
    assert [(ran.code, "nothing saved" in ran.said) for ran in (suite.palo(), suite.palo())] == [(0, True)] * 2


def test_a_history_that_is_damaged_or_cannot_be_kept_fails_no_suite(suite):
    suite.write({"test_a.py": "def test_it(): pass"})
    suite.palo("-p", "no:cacheprovider")
    file = suite.histories / "history-1.json"
    file.write_bytes(file.read_bytes()[:-20] + b"\xff")
    ran = suite.palo("-W", "error")
    assert ran.code == 0 and "could not be read" in ran.said and stored(suite)["runs"] == 1
    file.unlink()
    file.mkdir()
    ran = suite.palo()
    assert ran.code == 0 and "not recorded" in ran.said


def test_runs_that_are_interrupted_killed_or_side_by_side_lose_nothing(suite):
    stop = "import os\ndef test_a(): pass\ndef test_b(): {}"
    suite.write({"test_a.py": stop.format("raise KeyboardInterrupt")})
    assert suite.palo().code == 2 and sorted(test[1] for test in stored(suite)["tests"].values()) == [0, 1]
    suite.write({"test_a.py": stop.format("os._exit(9)")})
    assert suite.palo().code == 9 and stored(suite)["runs"] == 1
    # Each waits until both have read the history.
    meet = "open(f'{os.getpid()}.here', 'x').close()\n    while len(glob.glob('*.here')) < 2: time.sleep(0.01)"
    suite.write({"test_a.py": f"import glob, os, time\ndef test_meet():\n    {meet}"})
    both = [suite.start("-p", "pytest_palo", "--palo") for _ in range(2)]
    assert all("1 passed" in process.communicate()[0] for process in both) and stored(suite)["runs"] == 3


def test_workers_agree_and_their_results_are_recorded(pair):
    workers = ("-p", "xdist.plugin", "-n2", "-x")
    pair.remember(PAIR, [(1.0, False), (1.0, False)])
    assert "1 failing run" in pair.palo(*workers).said and stored(pair)["races"][0]["is_partial"]
    assert pair.palo().order == PAIR[::-1]


def test_stepwise_keeps_its_order(pair):
    pair.remember(PAIR, [(1.0, False), (0.0, True)])
    ran = pair.palo("--stepwise")
    assert ran.order == PAIR and "left the order to --stepwise" in ran.said


def test_the_recipe_for_ci_carries_the_history_to_a_fresh_checkout(pair, tmp_path_factory):
    page = (Path(__file__).parents[2] / "docs/pytest.md").read_text()
    restored, saved = re.findall(r"path: (\S+)", page)
    options = re.search(r"run: pytest (.*)", page)[1].split()
    cache = tmp_path_factory.mktemp("cache")
    assert pair.run("-p", "pytest_palo", *options).order == PAIR
    shutil.copytree(pair.folder / saved, cache, dirs_exist_ok=True)
    shutil.rmtree(pair.folder / ".pytest_cache")
    shutil.copytree(cache, pair.folder / restored)
    assert pair.run("-p", "pytest_palo", *options).order == PAIR[::-1]
