"""Rules and theories, beside the command and beside brute force."""

import itertools
import pickle
import random
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import palo
from palo import _native

EXAMPLES = Path(__file__).parents[2] / "examples"


def snorkel_votes(rows, seed=0):
    """Later rules are more accurate."""
    generator = np.random.default_rng(seed)
    labels = generator.integers(0, 3, rows)
    is_right = generator.random((rows, 4)) < [0.4, 0.6, 0.8, 0.95]
    votes = np.where(is_right, labels[:, None], (labels[:, None] + 1) % 3)
    return np.where(generator.random((rows, 4)) < 0.6, votes, -1), labels


def test_rules_on_a_data_frame_agree_with_the_command(command, tmp_path):
    frame = pd.read_csv(EXAMPLES / "tickets.csv")
    ours, theirs = palo.rules(frame, "label"), command("rules", EXAMPLES / "tickets.csv", "--json")
    assert ours.details == theirs and ours.result == theirs["result"]
    assert palo.rules(frame.drop(columns="label"), frame.label) == ours

    ours.result.save(tmp_path / "order")
    rows = command("rules", "apply", "order", EXAMPLES / "tickets.csv", "--json")["rows"]
    assert list(ours.result.predict(frame.drop(columns="label"))) == [row["label"] for row in rows]


def test_an_order_labels_new_rows_by_the_first_rule_that_fires():
    verdict, (votes, _) = palo.rules(*snorkel_votes(5000)), snorkel_votes(300, seed=1)
    assert verdict.improved and verdict.result == [3, 2, 1, 0]
    firsts = [next((vote for vote in row[::-1] if vote != -1), -1) for row in votes]
    assert list(pickle.loads(pickle.dumps(verdict.result)).predict(votes)) == firsts
    with pytest.raises(palo.InputError, match="from 4 columns"):
        verdict.result.predict(np.column_stack([votes[:, 0], votes]))
    verdict.result.reverse()
    assert list(verdict.result.predict(votes)) == [next((vote for vote in row if vote != -1), -1) for row in votes]


def test_every_form_of_the_same_votes_gives_the_same_certificate():
    votes, labels = snorkel_votes(600)
    gaps = np.where(votes < 0, np.nan, votes)
    words = np.array(["a,b", 'say "c"', "é\nd", None], dtype=object)
    forms = [
        (votes.tolist(), labels.tolist(), {}),
        (votes.astype(np.int8), pd.Series(labels), {}),
        (np.asfortranarray(votes), labels.astype(float), {}),
        (gaps, labels, {}),
        (pd.DataFrame(gaps).astype("Int64"), labels, {}),
        (pd.DataFrame(votes), labels, {}),
        (votes + 1, labels + 1, {"abstain": 0}),
        (np.where(votes < 0, -1, votes * 1000), labels * 1000, {}),
        (words[votes], words[labels], {}),
    ]
    expected = palo.rules(votes, labels)
    for form, answers, options in forms:
        verdict = palo.rules(form, answers, **options)
        assert (verdict.result, verdict.gain) == (expected.result, expected.gain)


def test_true_is_the_class_1():
    votes, labels = snorkel_votes(600)
    votes, labels = np.minimum(votes, 1), np.minimum(labels, 1)
    assert palo.rules(votes, labels.astype(bool)) == palo.rules(votes, labels)


def test_a_state_of_rules_counts_no_row_twice(tmp_path):
    votes, labels = snorkel_votes(400)
    used = [palo.rules(votes[:n], labels[:n], state=tmp_path / "s").details["problems_used"] for n in (200, 200, 400)]
    assert used == [200, 200, 400]


def test_bad_votes_are_named():
    votes, labels = snorkel_votes(100)
    for arguments, message in [
        ((votes, labels[:9]), "100 rows of votes, but label has"),
        ((votes[:0], labels[:0]), "votes is empty"),
        ((labels, labels), "a row for each example"),
        ((votes + 1, labels + 1), "abstain=0"),
        ((votes, labels.astype(str).astype(object) + "x"), "no vote is ever a label"),
        ((pd.DataFrame(votes)[::-1], pd.Series(labels)), "another index"),
        ((pd.DataFrame(votes), "answer"), "no column 'answer'"),
    ]:
        with pytest.raises(palo.InputError, match=message):
            palo.rules(*arguments)


def test_other_threads_run_while_rust_works():
    table, ticks, is_over = snorkel_votes(200_000), [], threading.Event()

    def tick():
        while not is_over.wait(0.001):
            ticks.append(None)

    def counting(*arguments, learn=_native.learn_rules):
        before, learned = len(ticks), learn(*arguments)
        assert len(ticks) > before + 2
        return learned

    threading.Thread(target=tick, daemon=True).start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_native, "learn_rules", counting)
        palo.rules(*table)
    is_over.set()


def test_a_theory_agrees_with_its_truth_table(tmp_path):
    generator = random.Random(0)

    def clause(size):
        return [generator.choice((1, -1)) * variable for variable in generator.sample(range(1, 9), size)]

    clauses = [clause(3) for _ in range(18)]
    (tmp_path / "t.cnf").write_text("p cnf 8 18\n" + "".join(f"{' '.join(map(str, it))} 0\n" for it in clauses))
    worlds = [set(world) for world in itertools.product(*((variable, -variable) for variable in range(1, 9)))]
    models = [world for world in worlds if all(world & set(it) for it in clauses)]
    queries = [clause(generator.randint(1, 5)) for _ in range(500)]
    truth = [all(model & set(query) for model in models) for query in queries]

    theory = palo.Theory(tmp_path / "t.cnf")
    padded = np.array([query + [0] * (5 - len(query)) for query in queries])
    assert 0 < sum(truth) < 500 and [theory.entails(query) for query in queries] == truth
    assert list(theory.entails_all(queries)) == truth == list(theory.entails_all(padded))
    assert list(theory.entails_all(np.tile(padded, (70, 1)))) == truth * 70


def test_a_theory_lists_what_a_choice_forces(tmp_path):
    names = "c 1 Petrol\nc 2 Electric\nc 3 Manual\nc 4 Towbar\n"
    (tmp_path / "car.cnf").write_text(names + "p cnf 4 4\n1 2 0\n-1 -2 0\n-2 -3 0\n-4 3 0\n")
    car = palo.Theory(tmp_path / "car.cnf")
    assert car.forces(["Towbar"]) == ["Petrol", "!Electric", "Manual"] and car.entails(["!Towbar", "Petrol"])
    assert car.forces({"Petrol": False}) == car.forces(["!Petrol"])
    with pytest.raises(palo.ConflictError, match="Towbar, Electric|Electric, Towbar"):
        car.forces(["Towbar", "Electric"])
    for literal in ["Sunroof", 5, 0, 2**40]:
        with pytest.raises(palo.InputError, match=str(literal)):
            car.entails([literal])
