"""Optuna and SMAC, given the default. Arguments: PEER INSTANCES RUNS SEED DETERMINISTIC. See xtask/src/tune/peers.rs."""

import json
import math
import random
import sys
import warnings
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

Values = dict[str, Any]
KNOBS: list[dict[str, Any]] = json.loads(Path("knobs.json").read_text())


def say(words: str, values: Values) -> None:
    print(words, *(f"{name}={value}" for name, value in values.items()), flush=True)


def cost(values: Values, instance: int, seed: int) -> float:
    say(f"@run {instance} {seed}", values)
    return float(input())


def typed(knob: dict[str, Any], text: str) -> Any:
    """A value as a tuner sees it. That of an ordered choice is its rank."""
    return {"o": knob["domain"].index, "c": str, "i": int, "r": float}[knob["kind"][0]](text)


def suggest(trial: Any) -> Values:
    values: Values = {}
    for knob in KNOBS:
        name, domain = knob["name"], [typed(knob, text) for text in knob["domain"]]
        if knob["when"] and values.get(knob["when"][0]) not in knob["when"][1]:
            continue
        if knob["kind"] == "c":
            values[name] = trial.suggest_categorical(name, domain)
        elif knob["kind"] == "o":
            values[name] = knob["domain"][trial.suggest_int(name, 0, len(domain) - 1)]
        else:
            number = trial.suggest_int if knob["kind"][0] == "i" else trial.suggest_float
            values[name] = number(name, *domain, log=knob["kind"].endswith("log"))
    return values


def study(peer: str, instances: int, runs: int, seed: int) -> Values:
    """Optuna on up to 30 problems under the Wilcoxon pruner, and otherwise on up to 10. A short search has fewer."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    prunes, rng = peer == "optuna-wilcoxon", random.Random(seed)
    if prunes:
        import scipy.stats

        # On tied costs SciPy tries every permutation, so its answers are remembered.
        test = cache(scipy.stats.wilcoxon)
        scipy.stats.wilcoxon = lambda differences, **options: test(tuple(differences), **options)
    width = min(instances, min(30, runs // 8) if prunes else 3 if runs <= 50 else 5 if runs <= 150 else 10)
    problems = [(instance, rng.randrange(10**9)) for instance in rng.sample(range(instances), width)]
    sampler = optuna.samplers.GPSampler if peer == "optuna-gp" else optuna.samplers.TPESampler
    search = optuna.create_study(
        sampler=sampler(seed=seed, n_startup_trials=min(10, max(4, runs // width // 3))),
        pruner=optuna.pruners.WilcoxonPruner(p_threshold=0.1) if prunes else optuna.pruners.NopPruner(),
    )
    search.enqueue_trial({knob["name"]: typed(knob, knob["default"]) for knob in KNOBS})
    finished: list[tuple[float, Values]] = []
    while runs > 0:
        trial = search.ask()
        values, costs = suggest(trial), []
        for step in rng.sample(range(width), width)[:runs]:
            paid = cost(values, *problems[step])
            costs.append(math.log(paid) if peer == "optuna-log" else paid)
            trial.report(paid, step)
            if len(costs) < width and trial.should_prune():
                break
        runs -= len(costs)
        # The pruner's documentation advises telling the partial mean; only a full one may win.
        # A Gaussian process needs the logarithm, or the worst costs would hide the differences among the best.
        search.tell(trial, math.log(max(fmean(costs), 1e-6)) if peer == "optuna-gp" else fmean(costs))
        if len(costs) == width:
            finished.append((fmean(costs), values))
    return min(finished, key=lambda pair: pair[0])[1]


def smac(instances: int, runs: int, seed: int, on_log: bool, as_shipped: bool) -> Values:
    """The facade for algorithm configuration, with its own model or with the one that SMAC has for log costs."""
    import ConfigSpace as cs
    import smac_shortcuts
    from smac import AlgorithmConfigurationFacade, HyperparameterOptimizationFacade, Scenario
    from smac.runhistory.dataclasses import TrialValue

    space = cs.ConfigurationSpace(seed=seed)
    for knob in KNOBS:
        domain, default = [typed(knob, text) for text in knob["domain"]], typed(knob, knob["default"])
        if knob["kind"] == "c":
            space.add(cs.Categorical(knob["name"], domain, default=default))
        else:
            number = cs.Integer if knob["kind"][0] == "i" else cs.Float
            space.add(number(knob["name"], domain, default=default, log=knob["kind"].endswith("log")))
        if knob["when"]:
            space.add(cs.InCondition(space[knob["name"]], space[knob["when"][0]], knob["when"][1]))
    names = [str(instance) for instance in range(instances)]
    # Each instance's feature is one run of the default, which is not charged to the budget.
    features = {name: [math.log(cost(dict(space.get_default_configuration()), int(name), 0))] for name in names}
    scenario = Scenario(
        space, n_trials=runs + 1, seed=seed, instances=names, instance_features=features, deterministic=False
    )
    parts = HyperparameterOptimizationFacade if on_log else AlgorithmConfigurationFacade
    model = parts.get_model(scenario)
    model._rf_opts["n_jobs"] = 1
    if not as_shipped:
        smac_shortcuts.install(model, runs)
    facade = AlgorithmConfigurationFacade(
        scenario,
        lambda config, instance, seed=0: 0,
        model=model,
        acquisition_function=parts.get_acquisition_function(scenario),
        runhistory_encoder=parts.get_runhistory_encoder(scenario),
        random_design=parts.get_random_design(scenario),
        overwrite=True,
        logging_level=False,
    )
    for _ in range(runs):
        asked = facade.ask()
        facade.tell(asked, TrialValue(cost=cost(dict(asked.config), int(asked.instance), asked.seed)), save=False)
    return dict(facade.intensifier.get_incumbent())


def main() -> None:
    warnings.filterwarnings("ignore")
    peer, (instances, runs, seed) = sys.argv[1], map(int, sys.argv[2:5])
    if peer.startswith("smac"):
        say("@best", smac(instances, runs, seed, on_log=peer == "smac-log", as_shipped=peer == "smac-as-shipped"))
    else:
        say("@best", study(peer, instances, runs, seed))


if __name__ == "__main__":
    main()
