"""Cross-validates scikit-learn models. It reads lines of `MODEL name=value…`, and prints each one's error."""

import sys
from functools import cache

from sklearn.datasets import load_diabetes, load_wine
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import KFold, cross_val_score
from sklearn.svm import SVC

FOLDS = KFold(3, shuffle=True, random_state=0)


@cache
def error(line: str) -> float:
    model, *words = line.split()
    values = {name: float(value) for name, value in (word.split("=") for word in words)}
    if model == "svm":
        return 1 - float(cross_val_score(SVC(**values), *load_wine(return_X_y=True), cv=FOLDS).mean())
    whole = {name: int(values[name]) for name in ("max_leaf_nodes", "min_samples_leaf")}
    boosting = HistGradientBoostingRegressor(random_state=0, **{**values, **whole})
    data = load_diabetes(return_X_y=True)
    return -float(cross_val_score(boosting, *data, cv=FOLDS, scoring="neg_mean_squared_error").mean())


if __name__ == "__main__":
    for asked in sys.stdin:
        print(error(asked), flush=True)
