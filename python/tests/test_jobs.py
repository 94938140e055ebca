"""Each job finds what is known to be best, and says what the command line says."""

import dataclasses
import functools
import html
import pickle
import random
import time

import numpy as np
import pandas as pd
import pytest
import worlds
from conftest import SPACE

import palo


def test_compare_proves_the_best_from_fewer_calls_than_scoring_everyone():
    verdict = palo.compare(worlds.ACCURACY, worlds.is_right, worlds.QUESTIONS, range=(0, 1), budget=600)
    assert (verdict.outcome, verdict.result, verdict.improved) == ("improved", "polite", True)
    assert 0 < verdict.gain.low <= 0.3 and len(verdict.runs) <= 600
    runs = pd.DataFrame(verdict.runs)
    assert list(runs.score) == [worlds.is_right(worlds.ACCURACY[c], p) for c, p in zip(runs.candidate, runs.problem)]


def test_equal_candidates_are_rarely_certified():
    def coin(_, problem, seed):
        return random.random() < 0.5

    random.seed(0)
    verdicts = [palo.compare(dict.fromkeys("abcd"), coin, range(100), budget=400, seed=seed) for seed in range(100)]
    assert sum(verdict.outcome != "undecided" for verdict in verdicts) <= 5


def test_compare_agrees_with_the_command(tmp_path, command):
    (tmp_path / "score.sh").write_text("echo $(( ($2 * 37 + $1 * 11) % 100 < $1 ))")
    (tmp_path / "list").write_text("\n".join(map(str, worlds.QUESTIONS)))
    commands = [f"sh score.sh {accuracy} {{instance}}" for accuracy in worlds.ACCURACY.values()]
    options = [
        "--cost",
        "stdout",
        "--maximise",
        "--range",
        "0..1",
        "--total-runs",
        "300",
        "--instances",
        "list",
        "--warmup",
        "0",
        "--json",
    ]
    theirs = command("compare", *options, *commands)
    ours = palo.compare(worlds.ACCURACY, worlds.is_right, worlds.QUESTIONS, range=(0, 1), budget=300)
    assert theirs["certificate"]["gain"] == ours.certificate["gain"] and theirs["result"] == 2
    assert [(it["index"], it["runs"]) for it in theirs["ranking"]] == [
        (it["index"], it["runs"]) for it in ours.details["ranking"]
    ]


def test_tune_agrees_with_the_command(tmp_path, command):
    (tmp_path / "cost.sh").write_text("[ $2 = cached ] && c=20 || c=50; echo $(( ($1 - 14) * ($1 - 14) + c + $3 % 5 ))")
    space = [word for parameter in worlds.PARAMETERS for word in ("-p", parameter)]
    theirs = command(
        "tune",
        *space,
        *["--runs", "60", "--cost", "stdout", "--json", "--", "sh", "cost.sh", "{depth}", "{kind}", "{seed}"],
    )
    ours = palo.tune(worlds.bowl, SPACE, runs=60)
    assert ours.improved and ours.result["kind"] == "cached" and abs(ours.result["depth"] - 14) <= 2
    assert (theirs["result"], theirs["certificate"]) == (ours.result, ours.certificate)


def test_climb_agrees_with_the_command(tmp_path, command):
    changes = [40, 70, 65, 90]
    (tmp_path / "score.sh").write_text("a=$(cat $1); echo $(( ($2 * 37 + a * 11) % 100 < a ))")
    (tmp_path / "list").write_text("\n".join(map(str, range(100))))
    (tmp_path / "accuracy").write_text("50")
    options = [
        "--cost",
        "stdout",
        "--maximise",
        "--range",
        "0..1",
        "--instances",
        "list",
        "--hold-back",
        "50",
        "--try-cost",
        "1",
    ]
    command("climb", "start", "accuracy", "--state", "s", *options, "--", "sh", "score.sh", "{candidate}", "{instance}")
    for change in changes:
        (tmp_path / "accuracy").write_text(str(change))
        command("climb", "try", "accuracy", "--state", "s")
    left = 1000 - command("climb", "status", "--state", "s", "--json")["evaluations"]
    theirs = command("climb", "prove", "--state", "s", "--runs", str(left), "--json")

    def propose(_, history):
        return changes[len(history) - 1]

    ours = palo.climb(
        50, worlds.is_right, range(100), propose=propose, tries=4, try_cost=1, range=(0, 1), budget=1000, hold_back=50
    )
    assert (theirs["result"], ours.result) == (4, 90) and theirs["certificate"] == ours.certificate


def test_a_proposer_sees_nothing_of_the_held_back_problems():
    seen, scored = set(), set()

    def propose(current, history):
        seen.update(problem for version in history for problem, _ in version.scores)
        assert history[0].candidate == 50 and current == [it for it in history if it.kept][-1].candidate
        return worlds.raise_accuracy(current, history)

    def score(accuracy, question):
        scored.add(question)
        return worlds.is_right(accuracy, question)

    verdict = palo.climb(50, score, worlds.QUESTIONS, propose=propose, range=(0, 1), budget=3000, hold_back=0.5)
    assert verdict.improved and 0 < verdict.gain.low <= (verdict.result - 50) / 100
    shown = seen | {run["problem"] for run in verdict.runs}
    assert len(shown) <= 200 and len(scored - shown) >= verdict.gain.problems


def test_a_proposer_that_edits_its_argument_or_repeats_itself_does_no_harm():
    start = {"loaves": 2}

    def propose(current, _):
        current["loaves"] = min(current["loaves"] + 1, 9)
        return current

    def score(order, demand):
        return worlds.profit(order["loaves"], demand)

    verdict = palo.climb(start, score, range(1, 11), propose=propose, budget=10_000)
    assert start == {"loaves": 2} and verdict.improved and verdict.result["loaves"] in (6, 7, 8)


@pytest.mark.parametrize("budget", [1, 7, 50, 333])
def test_every_budget_is_kept(budget):
    for way in [{"propose": worlds.raise_accuracy}, {"neighbours": lambda accuracy: [accuracy + 9]}]:
        calls = []

        def score(accuracy, question, calls=calls):
            calls.append(question)
            return worlds.is_right(accuracy, question)

        palo.climb(50, score, worlds.QUESTIONS, range=(0, 1), budget=budget, **way)
        assert 0 < len(calls) <= budget or budget == 1


@pytest.mark.parametrize("sign", [1, -1])
def test_neighbours_prove_a_local_optimum_and_score_each_pair_once(sign):
    def score(loaves, demand):
        return sign * worlds.profit(loaves, demand[1])

    bounds = sorted((-12 * sign, 24 * sign))
    days = list(enumerate(worlds.DEMANDS))
    verdict = palo.climb(2, score, days, neighbours=worlds.one_more_or_less, range=bounds, epsilon=1, maximise=sign > 0)
    assert verdict.outcome == "local-optimum" and verdict.result in (6, 7, 8)
    truth = np.mean([worlds.profit(verdict.result, it) - worlds.profit(2, it) for it in range(1, 11)])
    assert 0 < verdict.gain.low <= truth
    assert len({(run["candidate"], run["problem"]) for run in verdict.runs}) == len(verdict.runs)


def test_grouped_rows_and_copies_are_one_problem():
    frame = pd.DataFrame({"text": [f"this is question {n % 25}" for n in range(500)], "number": np.arange(500) % 25})

    def problems(**more):
        verdict = palo.compare({"a": 0, "b": 1}, lambda it, row: it * row["number"] / 25, frame, range=(0, 1), **more)
        return len({run["problem"]["number"] for run in verdict.runs}), verdict.gain.problems

    assert problems(group="number", keep_repeats=True)[1] <= 25
    with pytest.warns(UserWarning, match="475 problems repeat"):
        assert problems()[1] <= 25


def test_tune_gives_the_users_own_objects_and_leaves_out_inactive_parameters():
    space = {
        "shape": palo.Choice([(8,), (8, 8), None], default=None),
        "act": [min, max],
        "rate": palo.Real(1e-4, 1, default=0.1, log=True),
        "depth": palo.Int(1, 9, default=None, when="act == max"),
    }

    def cost(it):
        assert ("depth" in it) == (it["act"] is max) and 1e-4 <= it["rate"] <= 1
        return 3 - (it["shape"] == (8, 8)) - (it["act"] is max) + it["rate"] / 10

    verdict = palo.tune(cost, space, runs=70, try_first=[{"shape": (8, 8)}])
    assert (verdict.result["shape"], verdict.result["act"]) == ((8, 8), max)
    assert set(pd.DataFrame(verdict.runs).columns) == {*space, "seed", "cost", "status", "purpose", "seconds"}


def test_an_expected_exception_is_a_failed_run():
    def cost(it, instance):
        return instance * 10 / it["depth"] if it["depth"] < 15 else 1 / 0

    space = {"depth": palo.Int(1, 20, default=3)}
    verdict = palo.tune(cost, space, instances=np.array([1, 2, 3]), runs=90, catch=(ZeroDivisionError,))
    assert 3 < verdict.result["depth"] < 15 and "crashed" in {run["status"] for run in verdict.runs}


def test_a_verdict_prints_well_and_has_a_report(job, tmp_path):
    run, function = job
    verdict = run(function)
    assert repr(verdict).startswith(f"{verdict.outcome}: ") and "--" not in str(verdict)
    verdict.report(tmp_path / "page.html")
    assert html.escape((tmp_path / "page.html").read_text()) in verdict._repr_html_()
    assert pickle.loads(pickle.dumps(verdict)) == verdict


def test_a_name_stays_text_in_the_report():
    verdict = palo.compare({"<script>": 0, "b": 1}, lambda it, n: it * n, range(1, 20))
    assert "<script>" not in html.unescape(verdict._repr_html_())


def test_asking_for_all_and_telling_backwards_changes_nothing():
    study = palo.Tuner(SPACE, runs=60, seeded=True)
    while not study.done:
        for trial in reversed(list(iter(study.ask, None))):
            study.tell(trial, worlds.bowl(trial.candidate, trial.seed))
    assert study.verdict() == palo.tune(worlds.bowl, SPACE, runs=60)
    with pytest.raises(palo.InputError, match="not awaited"):
        study.tell(trial, 1.0)


def test_a_progress_bar_counts_the_calls(capsys):
    palo.compare({"a": 1, "b": 1}, lambda _: time.sleep(0.05) or random.random(), budget=20, progress=True)
    assert "/20" in capsys.readouterr().err


@dataclasses.dataclass
class Question:
    text: str


@pytest.mark.parametrize("form", [Question, lambda text: {"chat": [{"content": text}]}, lambda text: np.array([text])])
def test_a_proposer_that_memorises_gains_nothing_from_copies(form):
    def memorise(_, history):
        return {str(problem) for version in history for problem, _ in version.scores}

    problems = [form(f"what is {n % 100} times two?") for n in range(400)]
    with pytest.warns(UserWarning, match="300 problems repeat"):
        verdict = palo.climb(
            set(), lambda known, it: str(it) in known, problems, propose=memorise, budget=900, hold_back=0.3
        )
    assert not verdict.improved


def test_candidates_may_be_edited_in_place():
    def neighbours(order):
        for change in (1, -2):
            order["loaves"] += change
            yield order

    def score(order, demand):
        return worlds.profit(min(max(order["loaves"], 0), 12), demand)

    def propose(_, history):
        history[-1].candidate["loaves"] += 1
        return history[-1].candidate

    start = {"loaves": 2}
    for way in [{"neighbours": neighbours}, {"propose": propose, "tries": 5}]:
        verdict = palo.climb(start, score, worlds.DEMANDS[:300], range=(-12, 24), budget=3000, **way)
        assert start == {"loaves": 2} and verdict.result["loaves"] >= 5


def test_a_seed_with_a_default_is_given_unless_it_is_bound():
    seeds = set()

    def cost(it, seed=0):
        return seeds.add(seed) or it["depth"]

    palo.tune(functools.partial(cost, seed=7), SPACE, runs=5)
    assert seeds == {7} and palo.tune(cost, SPACE, runs=30) and len(seeds) > 2
