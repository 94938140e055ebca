"""Bad input names its value, and neither an exception nor Ctrl-C loses a finished call."""

import functools
import math
import signal
import subprocess
import sys
import traceback
import types

import pytest
import worlds
from conftest import SPACE

import palo


def like(function):
    """A decorator that gives a wrapper the signature of `function`, so that it gets a seed if that does."""
    return functools.wraps(function)


@pytest.mark.parametrize("score", [math.nan, math.inf, None, "0.5"])
def test_a_score_that_is_no_number_is_named(job, score):
    run, function = job
    with pytest.raises(palo.ScoreError, match=f"gave {score!r}, which is not a finite number"):
        run(like(function)(lambda *_, **__: score))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: palo.compare({"a": 1, "b": 2}, lambda *_: 1.5, [7], range=(0, 1)), "on 7 gave 1.5, which is outside"),
        (lambda: palo.compare({"a": 1, "b": 2}, max, []), r"problems is empty: \[\]"),
        (lambda: palo.compare({"a": 1}, max, [1]), "two or more"),
        (lambda: palo.compare({"a": 1, "b": 2}, max, [1], delta=2), "2"),
        (lambda: palo.compare({"a": 1, "b": 2}, max, [1], delta=math.nan), "'delta': nan"),
        (lambda: palo.compare({"a": 1, "b": 2}, max, [1], range=(1, 0)), r"range is \(1, 0\)"),
        (lambda: palo.compare({"a": 1, "b": 2}, max, [1, 2], group=[1]), "group has 1 values"),
        (lambda: palo.climb(1, max, [], propose=max, budget=9), "problems is empty"),
        (lambda: palo.climb(1, max, [1], propose=max), "needs a budget"),
        (lambda: palo.climb(1, max, [1, 2], propose=max, budget=9, hold_back=1.5), "hold_back is 1.5"),
        (lambda: palo.climb(1, max, [1], neighbours=max), "range"),
        (lambda: palo.climb(1, max, [1]), "either propose or neighbours"),
        (lambda: palo.tune(max, {"x": palo.Int(1, 9, default=12)}, runs=9), "x: the default 12 is outside 1 to 9"),
        (lambda: palo.tune(max, {"x": palo.Choice([1, 2], default=3)}, runs=9), "x: 3 is not one of"),
        (lambda: palo.tune(max, {"x": palo.Real(0, 1, default=math.nan)}, runs=9), "the default nan"),
        (lambda: palo.tune(max, {"x": (1, 9)}, runs=9), r"x is \(1, 9\)"),
        (lambda: palo.tune(max, SPACE, runs=9, instances=[]), "instances is empty"),
        (lambda: palo.tune(max, SPACE, runs=0), "budget is 0"),
        (lambda: palo.tune(max, SPACE), "no budget"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(palo.InputError, match=message):
        call()


@pytest.mark.parametrize("failure", [ZeroDivisionError, KeyboardInterrupt])
def test_a_failure_has_its_traceback_and_loses_no_call(job, failure, tmp_path):
    run, function = job
    whole, calls = run(function), []

    def failing_after(most):
        @like(function)
        def fails_in_the_end(*arguments, **seed):
            if len(calls) == most:
                raise failure
            calls.append(arguments)
            return function(*arguments, **seed)

        return fails_in_the_end

    total = whole.details["evaluations"] if "tries" in whole.details else len(whole.runs)
    for most in (2, total // 2, total - 3):
        with pytest.raises(failure) as raised:
            run(failing_after(most), state=tmp_path / "state")
        assert "fails_in_the_end" in "".join(traceback.format_tb(raised.tb))
    resumed = run(failing_after(-1), state=tmp_path / "state")
    made = len(calls)
    assert resumed.improved and run(failing_after(made), state=tmp_path / "state") == resumed
    # A search that is resumed draws other seeds.
    assert made == len(resumed.runs) if "switches" in whole.details else (resumed, made) == (whole, total)
    assert (tmp_path / "state").stat().st_mode & 0o777 == 0o600


def test_a_state_that_is_damaged_or_of_another_question_is_left_untouched(job, tmp_path):
    run, function = job
    state = tmp_path / "state"
    run(function, state=state)
    whole = state.read_text()
    last = whole.rindex("1")
    for text, more, cause in [
        (whole, {"delta": 0.2}, "delta"),
        (whole[:last] + "2" + whole[last + 1 :], {}, "damaged|version"),
        (whole.replace('"version":', '"version":7', 1), {}, "version 7"),
        ("my notes\n", {}, "state"),
    ]:
        state.write_text(text)
        with pytest.raises(palo.StateError, match=cause):
            run(function, state=state, **more)
        assert state.read_text() == text
    state.write_text(whole + '{"format":"li')
    assert run(function, state=state).improved


def test_a_state_serves_one_study_at_a_time_and_a_larger_budget_goes_on(tmp_path, command):
    study = palo.Tuner(SPACE, runs=8, seeded=True, state=tmp_path / "journal")
    with study, pytest.raises(palo.StateError, match="another run"):
        palo.tune(worlds.bowl, SPACE, runs=8, state=tmp_path / "journal")
    first, second = (palo.tune(worlds.bowl, SPACE, runs=runs, state=tmp_path / "journal") for runs in (8, 60))
    assert (first.outcome, second.outcome) == ("undecided", "improved") and second.runs[: len(first.runs)] == first.runs
    assert command("tune", "status", "--state", "journal", "--json")["result"] == second.result


@pytest.mark.parametrize("executor", ["None", "ThreadPoolExecutor(2)"])
def test_ctrl_c_ends_a_search_that_would_never_end(executor):
    script = f"""
import palo, signal
from concurrent.futures import ThreadPoolExecutor
signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background starts with it ignored.
def cost(it, seed):
    print(flush=True)
    return it["x"] + seed % 7
palo.tune(cost, {{"x": palo.Real(0, 1, default=0.5)}}, runs=10**9, executor={executor})
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        assert all(child.stdout.readline() for _ in range(30))
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=120)[1]


@pytest.mark.parametrize(
    "candidate",
    [
        "Ridge(alpha=1).fit([[0], [1]], [0, n])",
        "Ridge().fit([[0], [1]], [0, n]).predict",
        "(lambda k: lambda: k)(n)",
        "functools.partial(max, n)",
        "make_pipeline(SelectKBest(chi2, k=n), Ridge())",
        "types.SimpleNamespace(words={'a', 'b', 'c', n})",
    ],
)
def test_a_state_knows_a_candidate_that_is_built_again_and_refuses_one_that_differs(candidate, tmp_path):
    from sklearn.feature_selection import SelectKBest, chi2
    from sklearn.linear_model import Ridge
    from sklearn.pipeline import make_pipeline

    names = {"Ridge": Ridge, "SelectKBest": SelectKBest, "chi2": chi2, "make_pipeline": make_pipeline}
    built = [eval(candidate, names | {"functools": functools, "types": types, "n": n}) for n in (1, 1, 2)]
    for run in [
        lambda it: palo.compare({"a": None, "b": it}, lambda _: 1, budget=4, state=tmp_path / "compare"),
        lambda it: palo.tune(lambda _: 1, {"x": [it, None]}, runs=4, state=tmp_path / "tune"),
    ]:
        assert run(built[0]).details == run(built[1]).details
        with pytest.raises(palo.StateError):
            run(built[2])
