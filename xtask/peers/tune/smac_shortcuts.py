"""Faster bookkeeping for SMAC, which changes none of its choices.

As shipped, SMAC 2.4 calls each tree once for every instance, takes keys out of a list of 2,000 one at a time, reserves
room for a million leaves in each tree, and after each run goes through all the others for bounds that only a search
with several objectives uses.
"""

from typing import Any

import numpy as np
from smac.intensifier.intensifier import Intensifier
from smac.model.random_forest.random_forest import EPMRandomForest
from smac.runhistory.dataclasses import TrialInfo
from smac.runhistory.runhistory import RunHistory


class Forest:
    """All the trees in one array. A leaf's worth is its value times the share of the instances that can reach it."""

    def __init__(self, trees: list[Any], feature_column: int, features: Any) -> None:
        self.roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
        self.left = np.concatenate([tree.children_left + root for tree, root in zip(trees, self.roots)])
        self.right = np.concatenate([tree.children_right + root for tree, root in zip(trees, self.roots)])
        self.column = np.concatenate([tree.feature for tree in trees])
        self.cut = np.concatenate([tree.threshold for tree in trees])
        self.on_feature = self.column == feature_column
        low, high = np.zeros(len(self.cut)), np.full(len(self.cut), len(features))
        ranks = np.searchsorted(np.sort(features), self.cut, side="right")
        for node in np.flatnonzero(self.column >= 0):
            left, right = self.left[node], self.right[node]
            low[left] = low[right] = low[node]
            high[left] = high[right] = high[node]
            if self.on_feature[node]:
                high[left] = low[right] = ranks[node]
        self.worth = np.concatenate([tree.value[:, 0, 0] for tree in trees]) * (high - low) / len(features)

    def means(self, points: Any) -> Any:
        """Each tree's mean over the instances at each point. At a cut on the instances' feature, both ways are taken."""
        trees = len(self.roots)
        totals = np.zeros(len(points) * trees)
        cells, nodes = np.arange(len(totals)), np.tile(self.roots, len(points))
        while len(nodes):
            ends, forks = self.column[nodes] < 0, self.on_feature[nodes]
            totals += np.bincount(cells[ends], self.worth[nodes[ends]], len(totals))
            plain = ~(ends | forks)
            at, fork = nodes[plain], nodes[forks]
            goes_left = points[cells[plain] // trees, self.column[at]] <= self.cut[at]
            nodes = np.concatenate(
                [np.where(goes_left, self.left[at], self.right[at]), self.left[fork], self.right[fork]]
            )
            cells = np.concatenate([cells[plain], cells[forks], cells[forks]])
        return totals.reshape(-1, trees)


def marginal_predictions(model: Any, points: Any, features: Any, log_y: bool) -> Any:
    points = np.asarray(points, np.float32)
    if not hasattr(model, "merged"):
        trees = [estimator.tree_ for estimator in model.estimators_]
        model.merged = Forest(trees, points.shape[1], np.asarray(features, np.float32)[:, 0])
        assert np.allclose(model.merged.means(points[:1]), by_definition(trees, points[0], features))
    return model.merged.means(points)


def by_definition(trees: list[Any], point: Any, features: Any) -> list[float]:
    rows = np.column_stack([np.tile(point, (len(features), 1)), features]).astype(np.float32)
    return [tree.predict(rows).mean() for tree in trees]


def next_trials(
    intensifier: Any, config: Any, *, N: int | None = None, from_keys: Any = None, shuffle: bool = True
) -> list[Any]:
    """As SMAC's own, for runs that are made one at a time and never capped."""
    keys = intensifier.get_instance_seed_keys_of_interest()
    if from_keys is not None:
        wanted = {(key.instance, key.seed) for key in from_keys}
        keys = [key for key in keys if (key.instance, key.seed) in wanted]
    history = intensifier.runhistory
    done = {
        (trial.instance, trial.seed) for trial in history.get_trials(config, False) + history.get_running_trials(config)
    }
    left = [key for key in keys if (key.instance, key.seed) not in done]
    most = len(left) if N is None else N - (len(keys) - len(left))
    if shuffle:
        left = intensifier._reorder_instance_seed_keys(left)
    # Without N, only the first is ever used.
    return [TrialInfo(config, key.instance, key.seed) for key in left[: 1 if N is None else most]]


def install(model: Any, runs: int) -> None:
    EPMRandomForest.predict_marginalized_over_instances_batch = marginal_predictions
    Intensifier._get_next_trials = next_trials
    RunHistory._update_objective_bounds = lambda history: None
    model._rf_opts["max_leaf_nodes"] = runs + 2
