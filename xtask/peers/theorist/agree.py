"""Asks the palo binary and clingo about random first-order theories, and prints the counts as JSON.

The arguments are the binary and a number of theories of each family. Clingo grounds everything and decides consistency; the
preferred subtheories are then listed by their definition.
"""

import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import clingo

PREDICATES = [("s", 0), ("p", 1), ("q", 1), ("t", 1), ("r", 2), ("u", 2)]
UNNAMED = ["someone", "another"]
# A theory is left out if listing its subtheories takes more calls of the solver than this.
PATIENCE = 2000
COMPARISONS = ["=", "<", ">="]


class TooManySubtheoriesError(Exception):
    pass


@dataclass(frozen=True)
class Literal:
    positive: bool
    name: str
    arguments: tuple[str, ...]

    def atom(self) -> str:
        if self.name in COMPARISONS:
            return f" {self.name} ".join(self.arguments)
        return f"{self.name}({','.join(self.arguments)})" if self.arguments else self.name

    def __str__(self) -> str:
        return self.atom() if self.positive else f"~{self.atom()}"


Clause = list[Literal]


@dataclass
class Theory:
    facts: list[Clause]
    constraints: list[Clause]
    defaults: list[tuple[Literal, Clause]]

    def text(self) -> str:
        lines = [f"default {name} : {' or '.join(map(str, clause))}." for name, clause in self.defaults]
        for word, clauses in ("fact", self.facts), ("constraint", self.constraints):
            lines += [f"{word} {' or '.join(map(str, clause))}." for clause in clauses]
        return "\n".join(lines) + "\n"


@dataclass(frozen=True)
class Family:
    """A kind of theory: what its rules, facts and queries have as arguments."""

    name: str
    terms: list[str]
    constants: list[str]
    stranger: str
    predicates: list[tuple[str, int]]


FAMILIES = [
    Family("relations", [*"XXXYYZab"], [*"abc"], "new", [*PREDICATES, ("=", 2)]),
    Family("numbers", [*"XXXYY2", "X+1", "2*Y-X"], [*"123"], "4", [*PREDICATES, ("<", 2), (">=", 2)]),
    Family("functions", [*"XXXz", "f(X)", "f(X)"], ["z", "f(z)"], "f(f(z))", PREDICATES[:4]),
]


def literal(rng: random.Random, family: Family, arguments: list[str], positive: float) -> Literal:
    name, arity = rng.choice([it for it in family.predicates if arguments is family.terms or it[0].isalpha()])
    return Literal(rng.random() < positive, name, tuple(rng.choices(arguments, k=arity)))


def rule(rng: random.Random, family: Family) -> Clause:
    conditions = [literal(rng, family, family.terms, 0.15) for _ in range(rng.randint(0, 2))]
    clause = [*conditions, literal(rng, family, family.terms, 0.6)]
    return clause + [Literal(False, "n", (it,)) for it in variables(clause) if family.name == "numbers"]


def variables(clause: Clause) -> list[str]:
    return sorted({letter for part in clause for letter in "".join(part.arguments) if letter.isupper()})


def random_theory(rng: random.Random, family: Family) -> Theory:
    facts = [rule(rng, family) for _ in range(rng.randint(0, 3))]
    facts += [[literal(rng, family, family.constants, 0.85)] for _ in range(rng.randint(2, 8))]
    if family.name == "numbers":
        facts += [[Literal(True, "n", (it,))] for it in family.constants]
    if family.name == "relations" and rng.random() < 0.4:
        facts.append([Literal(False, "r", ("X", "Y")), Literal(False, "r", ("Y", "Z")), Literal(True, "r", ("X", "Z"))])
    clauses = [rule(rng, family) for _ in range(rng.randint(2, 5))]
    names = [
        Literal(True, f"d{number}", tuple(variables(it)[: 1 + (number == 0)])) for number, it in enumerate(clauses)
    ]
    constraints = [rule(rng, family) for _ in range(rng.random() < 0.3)]
    return Theory(facts, constraints, list(zip(names, clauses, strict=True)))


def individuals(family: Family, literals: list[Literal]) -> list[str]:
    if family.name == "numbers":
        return [str(number) for number in range(-1, 6)]
    if family.name == "functions":
        return ["f(" * depth + base + ")" * depth for base in ("z", UNNAMED[0]) for depth in range(4)]
    return sorted({it for part in literals for it in part.arguments if it.islower()}) + UNNAMED


class Oracle:
    def __init__(self, family: Family, theory: Theory, query: Literal, given: Clause) -> None:
        implied = [[Literal(False, name.name, name.arguments), *clause] for name, clause in theory.defaults]
        facts = theory.facts + implied + [[it] for it in given]
        clauses = [(it, "#true") for it in facts] + [(it, "checked") for it in theory.constraints]
        domain = individuals(family, [query] + [part for clause, _ in clauses for part in clause])
        program = ["{checked}."] + [f"individual({constant})." for constant in domain]
        for name, arity in [*PREDICATES, ("n", 1)] + [(name.name, len(name.arguments)) for name, _ in theory.defaults]:
            free = Literal(True, name, tuple("XY"[:arity]))
            program.append(f"{{{free.atom()}}} :- {', '.join(self.ranges([free]))}.")
        for clause, switch in clauses:
            body = [f"not {part.atom()}" if part.positive else part.atom() for part in clause]
            program.append(f":- {', '.join(body + [switch] + self.ranges(clause))}.")
        self.control = clingo.Control(["--warn=none"])
        self.control.add("base", [], "\n".join(program))
        self.control.ground([("base", [])])
        self.atoms = {str(atom.symbol): atom.literal for atom in self.control.symbolic_atoms}
        self.calls = 0
        self.goal = self.atoms[query.atom()] * (1 if query.positive else -1)

    @staticmethod
    def ranges(clause: Clause) -> list[str]:
        return ["#true"] + [
            f"individual({it})" for it in variables(clause) + [it for part in clause for it in part.arguments]
        ]

    def allows(self, assumptions: list[int]) -> bool:
        self.calls += 1
        if self.calls > PATIENCE:
            raise TooManySubtheoriesError
        return bool(self.control.solve(assumptions).satisfiable)

    def consistent(self, defaults: list[int]) -> bool:
        return self.allows([*defaults, self.atoms["checked"]])

    def says(self, defaults: list[int]) -> str:
        if not self.allows([*defaults, -self.goal]):
            return "yes"
        return "unknown" if self.allows([*defaults, self.goal]) else "no"

    def instances(self, names: list[str]) -> list[int]:
        return [number for atom, number in self.atoms.items() if atom.split("(")[0] in names]

    def maximal(self, taken: list[int], left: list[int], passed: list[int]) -> Iterator[list[int]]:
        if self.consistent(taken + left):
            if not any(self.consistent([*taken, *left, default]) for default in passed):
                yield taken + left
            return
        fits = self.consistent([*taken, left[0]])
        if fits:
            yield from self.maximal([*taken, left[0]], left[1:], passed)
        yield from self.maximal(taken, left[1:], passed + left[:fits])

    def preferred(self, levels: list[list[str]], taken: list[int]) -> str:
        if not levels:
            return self.says(taken)
        said = set()
        for more in self.maximal(taken, self.instances(levels[0]), []):
            said.add(self.preferred(levels[1:], more))
            if len(said) > 1 or "unknown" in said:
                return "unknown"
        return said.pop()

    def single(self, levels: list[list[str]]) -> str:
        no_default: list[list[int]] = [[]]
        for choices in [no_default] + [[[it] for it in self.instances([name])] for level in levels for name in level]:
            said = {self.says(choice) for choice in choices if self.consistent(choice)} - {"unknown"}
            if said:
                return said.pop() if len(said) == 1 else "unknown"
        return "unknown"


def check(palo: str, family: Family, seed: int) -> list[str]:
    rng = random.Random(seed)
    theory = random_theory(rng, family)
    levels: list[list[str]] = []
    for name, _ in rng.sample(theory.defaults, len(theory.defaults)):
        if not levels or rng.random() < 0.7:
            levels.append([])
        levels[-1].append(name.name)
    named = [*family.constants, family.stranger]
    asked = [(literal(rng, family, named, 0.7), [literal(rng, family, named, 0.7)][: n % 2]) for n in range(6)]
    oracles = [Oracle(family, theory, query, given) for query, given in asked]
    # A query whose given fact contradicts the theory would end the run.
    kept = [place for place, oracle in enumerate(oracles) if place % 2 == 0 or oracle.consistent([])]
    queries = [" given ".join(map(str, [asked[place][0], *asked[place][1]])) for place in kept]
    oracles, seen = [oracles[place] for place in kept], []
    for semantics in "preferred", "single":
        with tempfile.NamedTemporaryFile("w") as file:
            print(theory.text(), file=file, flush=True)
            order = " > ".join(map(" ".join, levels))
            command = [palo, "theorist", "ask", file.name, "--order", order, "--semantics", semantics]
            run = subprocess.run(command, input="\n".join(queries), capture_output=True, text=True, check=False)
        if oracles[0].consistent([]):
            expected = [it.preferred(levels, []) if semantics == "preferred" else it.single(levels) for it in oracles]
        else:
            expected = ["inconsistent"]
        answers = ["inconsistent"] if "contradict" in run.stderr else run.stdout.split()
        if answers != expected:
            print(theory.text(), order, semantics, *queries, answers, expected, run.stderr, file=sys.stderr)
        seen += expected if answers == expected else ["disagreements"]
    return seen


def main() -> None:
    palo, theories = sys.argv[1], int(sys.argv[2])
    counts: dict[str, Counter[str]] = {family.name: Counter() for family in FAMILIES}
    for family in FAMILIES:
        for seed in range(theories):
            try:
                counts[family.name].update(check(palo, family, seed))
            except TooManySubtheoriesError:
                counts[family.name]["theories left out"] += 1
    print(json.dumps(counts))


if __name__ == "__main__":
    main()
