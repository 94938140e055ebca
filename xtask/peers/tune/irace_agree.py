"""Scenarios, each run by irace and by `palo tune` with a runner that notes its words. Arguments: PALO RSCRIPT.

Prints a line of JSON for each scenario. See xtask/src/tune/agreement.rs.
"""

import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

RUNNER = """#!/bin/sh
shift 3; line=; for word; do line="$line[$word]"; done; echo "$line" >> calls
"""
# irace will not race a space that is smaller than its first population, so each has this too, and it is then ignored.
PADDING = 'pad "--pad " i (1, 9999)\n'
IRACE = "library(irace); (if (exists('irace_cmdline')) irace_cmdline else irace.cmdline)(c('-s', 'scenario.txt'))"


@dataclass
class Case:
    name: str
    parameters: str = 'k "--k " c (1, 2)'
    instances: str = "a"
    settings: str = 'trainInstancesDir = ""'
    cost: str = "echo 1"
    # Only these versions of irace read it.
    versions: str = "34"


CASES = [
    Case("`~` and variables in instances", instances="~/a.tsp\n$HOME/b.tsp"),
    Case("a quote that spans two switches", 'k "--search \'astar(w=" c (1, 2)\nh ", h=" c ("ff())\'", "add())\'")'),
    Case("values with spaces, and empty ones", 'k "" c ("", "-a -b", "--c=1")\nm "-m" c (x, "y z")'),
    Case(
        "instances with arguments",
        instances="a.tsp --opt 10\nb.tsp --opt 20",
        settings='trainInstancesDir = "Instances"',
    ),
    Case("the usual folder of instances", instances="a.tsp --opt 10", settings="", versions="3"),
    Case("a cost on standard error", cost="echo 1 >&2"),
    Case("strings that look like numbers", 'py "--py " c ("3.1", "3.10", "03.1")\nold "--old " c (yes) | py == "3.1"'),
    Case(
        "a number against such strings", 'py "--py " c ("3.1", "3.10", "1")\nold "--old " c (yes) | py %in% c(3.10, 1)'
    ),
    Case("a range in a condition", 'a "--a " i (1, 5)\nb "--b " c (x) | a %in% 2:4'),
    Case(
        "an inactive parent",
        'a "--a " c (on, off)\nb "--b " c (x, y) | a == "on"\nc "--c " c (z) | b != "x" | a == "off"',
    ),
    Case("a fractional dependent bound", 'a "--a " i (3, 5)\nb "--b " i ("a/2", 3)'),
    Case("forbidden strings", 'm "--m " c ("001", "01", "1")\n[forbidden]\nm == "1"', versions="4"),
    Case("four decimals", 'x "--x " r (0.0001, 0.0004)'),
    Case(
        "`digits` in the scenario", 'x "--x " r (0.1, 0.4)', settings='trainInstancesDir = ""\ndigits = 1', versions="3"
    ),
    Case("`digits` among the parameters", 'x "--x " r (0.1, 0.4)\n[global]\ndigits = 1', versions="4"),
    Case("`boundMax` without capping", settings='trainInstancesDir = ""\nboundMax = 5', cost="echo 7 1"),
    Case(
        "`targetRunnerLauncherArgs`",
        settings='trainInstancesDir = ""\ntargetRunnerLauncher = "/bin/sh"\n'
        'targetRunnerLauncherArgs = "-e {targetRunner} {targetRunnerArgs}"',
        versions="3",
    ),
    Case(
        "`targetCmdline`",
        settings='trainInstancesDir = ""\n'
        'targetCmdline = "{configurationID} {instanceID} {seed} -i={instance} {bound} {targetRunnerArgs} end"',
        versions="4",
    ),
]


def calls(case: Case, command: list[str]) -> set[str]:
    """The distinct words that the runner got after the seed."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        Path(folder, "Instances").mkdir()
        files = {
            "scenario.txt": f'trainInstancesFile = "list"\nmaxExperiments = 400\nseed = 1\nlogFile = ""\n{case.settings}\n',
            "parameters.txt": f"{PADDING}{case.parameters}\n",
            "list": case.instances + "\n",
            "target-runner": f"{RUNNER}{case.cost}\n",
            "Instances/a.tsp": "",
            "Instances/b.tsp": "",
            "calls": "",
        }
        for file, text in files.items():
            Path(folder, file).write_text(text)
        Path(folder, "target-runner").chmod(0o755)
        ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if ran.returncode:
            print(case.name, ran.stderr, file=sys.stderr)
        text = Path(folder, "calls").read_text().replace(f"{folder}/./", "").replace(f"{folder}/", "")
        lines = re.sub(r"\[--pad\]\[\d+\]", "", text).splitlines()
        return set() if ran.returncode else set(lines)


def main() -> None:
    palo, rscript = sys.argv[1:]
    version = subprocess.check_output([rscript, "-e", "cat(format(packageVersion('irace')))"], text=True)
    for case in CASES:
        if version[0] in case.versions:
            theirs = calls(case, [rscript, "-e", IRACE])
            ours = calls(case, [palo, "tune", "--scenario", "scenario.txt"])
            only = {"only_irace": sorted(theirs - ours), "only_palo": sorted(ours - theirs)}
            print(json.dumps({"case": case.name, "version": version, "shared": len(ours & theirs), **only}), flush=True)


if __name__ == "__main__":
    main()
