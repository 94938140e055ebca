"""No executor changes a result."""

import functools
import multiprocessing
import os
import random
import signal
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
import worlds
from distributed import Client, LocalCluster

import palo


def test_calls_may_finish_in_any_order(job):
    run, function = job

    @functools.wraps(function)
    def late(*arguments, **seed):
        time.sleep(random.random() / 2000)
        return function(*arguments, **seed)

    with ThreadPoolExecutor(8) as threads:
        verdict, alone = run(late, executor=threads), run(function)
    assert verdict == alone and len(verdict.runs) == len(alone.runs)


def test_processes_give_the_same_result(job):
    run, function = job
    with ProcessPoolExecutor(2, mp_context=multiprocessing.get_context("spawn")) as processes:
        assert run(function, executor=processes) == run(function)


def fail_on_the_last(accuracy, question):
    return accuracy / (accuracy - 40)


def test_an_exception_in_another_process_keeps_its_traceback():
    processes = ProcessPoolExecutor(2, mp_context=multiprocessing.get_context("spawn"))
    with processes, pytest.raises(ZeroDivisionError) as raised:
        palo.compare(worlds.ACCURACY, fail_on_the_last, worlds.QUESTIONS, executor=processes)
    assert "in fail_on_the_last" in str(raised.value.__cause__)


def test_calls_that_are_running_when_another_fails_are_not_lost(tmp_path):
    finished, is_broken = [], True

    def score(accuracy, question):
        if is_broken and accuracy == 40:
            raise OSError
        time.sleep(0.1 * is_broken)
        finished.append((accuracy, question))
        return worlds.is_right(accuracy, question)

    run = functools.partial(palo.compare, worlds.ACCURACY, score, worlds.QUESTIONS, budget=40, state=tmp_path / "s")
    with ThreadPoolExecutor(4) as threads, pytest.raises(OSError):
        run(executor=threads)
    is_broken = False
    assert len(run().runs) == len(finished)


@pytest.fixture(scope="module")
def dask():
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        yield client.get_executor()


def test_a_dask_worker_may_be_killed_midway(dask, tmp_path):
    calls, killed = tmp_path / "calls", tmp_path / "killed"

    def score(accuracy, question):
        with calls.open("a") as log:
            log.write(".")
        if calls.stat().st_size > 60 and not killed.exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return worlds.is_right(accuracy, question)

    run = functools.partial(palo.compare, worlds.ACCURACY, problems=worlds.QUESTIONS, range=(0, 1), budget=300)
    assert run(score, executor=dask) == run(worlds.is_right) and killed.exists()


def test_dask_answers_no_repeat_from_its_cache(dask):
    verdict = palo.compare({"a": 0, "b": 0}, lambda _: random.SystemRandom().random(), budget=40, executor=dask)
    assert len({run["score"] for run in verdict.runs}) == len(verdict.runs) > 10
