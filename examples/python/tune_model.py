"""Tunes a support vector machine on scikit-learn's digits, beside Optuna with the same number of fits."""

from typing import Any

import optuna
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

import palo

FITS = 60
images, digits = load_digits(return_X_y=True)


def error(parameters: dict[str, Any], seed: int) -> float:
    """Each seed is another split of the data, so what is proven is no luck of one split."""
    x, new_x, y, new_y = train_test_split(images, digits, train_size=300, test_size=600, random_state=seed)
    return float(1 - SVC(**parameters).fit(x, y).score(new_x, new_y))


# These defaults are what scikit-learn chooses for this data.
space = {"C": palo.Real(0.01, 1000, default=1, log=True), "gamma": palo.Real(1e-6, 1, default=0.00043, log=True)}
verdict = palo.tune(error, space, runs=FITS)
print(verdict)


def objective(trial: optuna.Trial) -> float:
    parameters = {name: trial.suggest_float(name, it.low, it.high, log=True) for name, it in space.items()}
    return error(parameters, seed=trial.number)


optuna.logging.set_verbosity(optuna.logging.WARNING)
study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
study.optimize(objective, n_trials=FITS)

print("\nThe error on 20 new splits:")
for name, parameters in [("PALO, proven", verdict.result), ("Optuna, unproven", study.best_params)]:
    print(f"{name:18}{sum(error(parameters, 1000 + split) for split in range(20)) / 20:.2%}")
