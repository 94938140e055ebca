"""Functions whose truth is known. They are at the top level of a module, so that other processes can import them."""

ACCURACY = {"current": 55, "short": 50, "polite": 85, "terse": 40}
QUESTIONS = list(range(400))
DEMANDS = [1 + day % 10 for day in range(2000)]
PARAMETERS = ["depth=1..20@3", "kind=plain,cached"]


def is_right(accuracy, question):
    return float((question * 37 + accuracy * 11) % 100 < accuracy)


def profit(loaves, demand):
    """The best is 7 loaves."""
    return 3 * min(loaves, demand) - loaves


def one_more_or_less(loaves):
    return [other for other in (loaves - 1, loaves + 1) if 0 <= other <= 12]


def raise_accuracy(current, history):
    """Every third change is a gain."""
    return current + (9 if len(history) % 3 == 0 else -len(history)) if len(history) < 10 else None


def bowl(parameters, seed):
    """The best is a depth of 14, cached."""
    return (parameters["depth"] - 14) ** 2 + (20 if parameters["kind"] == "cached" else 50) + seed % 5
