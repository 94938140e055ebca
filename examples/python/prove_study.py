"""Proves the best trials of a finished Optuna study against the default, on splits that the study never saw."""

from typing import Any

import optuna
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.tree import ExtraTreeClassifier

import palo

images, digits = load_digits(return_X_y=True)


def accuracy(parameters: dict[str, Any], split: int) -> float:
    x, new_x, y, new_y = train_test_split(images, digits, random_state=split)
    return float(ExtraTreeClassifier(**parameters, random_state=split).fit(x, y).score(new_x, new_y))


def objective(trial: optuna.Trial) -> float:
    trial.suggest_float("max_features", 0.05, 1.0)
    trial.suggest_int("min_samples_leaf", 1, 20, log=True)
    trial.suggest_categorical("criterion", ["gini", "entropy"])
    return accuracy(trial.params, split=0)


optuna.logging.set_verbosity(optuna.logging.WARNING)
study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
study.optimize(objective, n_trials=40)

best = sorted(study.trials, key=lambda trial: trial.value or 0, reverse=True)[:5]
candidates: dict[str, dict[str, Any]] = {"default": {}}
candidates |= {f"trial {trial.number}": trial.params for trial in best}
verdict = palo.compare(candidates, accuracy, range(1, 1000), budget=200)
print(verdict)
print(f"\nThe study's best trial scored {study.best_value:.3f} on the split that chose it.")
