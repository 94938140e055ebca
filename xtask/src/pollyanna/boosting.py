"""Gradient boosting on features of each legal card: how often is its favourite the teacher's?"""

import sys
from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier


def main(folder: Path, counts: list[int]) -> None:
    taught = np.loadtxt(folder / "taught.csv", delimiter=",")
    unseen = np.loadtxt(folder / "unseen.csv", delimiter=",")
    starts = np.flatnonzero(np.diff(unseen[:, 0])) + 1
    for count in counts:
        rows = taught[taught[:, 0] < count]
        model = HistGradientBoostingClassifier(min_samples_leaf=5, random_state=0)
        scores = model.fit(rows[:, 2:], rows[:, 1]).decision_function(unseen[:, 2:])
        positions = zip(np.split(scores, starts), np.split(unseen[:, 1], starts))
        agreement = np.mean([ok[score == score.max()].mean() for score, ok in positions])
        print(agreement)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(count) for count in sys.argv[2:]])
