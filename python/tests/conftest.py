import json
import subprocess
import sys

import pytest
import suites
import worlds

import palo

SPACE = {"depth": palo.Int(1, 20, default=3), "kind": ["plain", "cached"]}
# Each job, as a function of what scores a call and of further arguments, and that function.
JOBS = {
    "compare": (
        lambda f, **more: palo.compare(worlds.ACCURACY, f, worlds.QUESTIONS, range=(0, 1), **more),
        worlds.is_right,
    ),
    "propose": (
        lambda f, **more: palo.climb(
            50, f, worlds.QUESTIONS, propose=worlds.raise_accuracy, range=(0, 1), budget=3000, hold_back=0.5, **more
        ),
        worlds.is_right,
    ),
    "neighbours": (
        lambda f, **more: palo.climb(
            2, f, worlds.DEMANDS[:200], neighbours=worlds.one_more_or_less, range=(-12, 24), **more
        ),
        worlds.profit,
    ),
    "tune": (lambda f, **more: palo.tune(f, SPACE, runs=60, **more), worlds.bowl),
}


@pytest.fixture(params=JOBS)
def job(request):
    return JOBS[request.param]


@pytest.fixture
def command(tmp_path):
    """Runs the wheel's `palo` in a folder of its own, and gives its JSON."""

    def run(*words):
        ended = subprocess.run(
            [sys.executable, "-m", "palo", *words], cwd=tmp_path, capture_output=True, text=True, check=False
        )
        assert ended.returncode in (0, 3), ended.stderr
        return json.loads(ended.stdout) if ended.stdout.startswith("{") else ended.stdout

    return run


@pytest.fixture
def suite(tmp_path):
    return suites.Suite(tmp_path)
