"""Runs the README's `palo tune` command, and draws its runs in tune-xz.svg. It needs `palo` and `xz` on the PATH."""

import csv
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parents[2]
OPTIONS = "-p mf=bt4,bt2,hc4,hc3 -p nice=4..273,log@64 -p dict=8M,1M,64K --cost cpu --limit bytes=103% --runs 150"
COMMAND = "xz -c --lzma2=mf={mf},nice={nice},dict={dict} Cargo.lock"
LIMIT = 3
LEFT, RIGHT, TOP, BOTTOM = 70, 740, 40, 232
# These can be read on a light page and on a dark one.
GREY, BLUE, ORANGE, GREEN = "#767E88", "#4C8DD6", "#D9730D", "#2A9D58"


class Run(NamedTuple):
    configuration: dict[str, str]
    milliseconds: float
    percent_larger: float
    is_rejected: bool


def tune() -> tuple[dict[str, Any], list[Run]]:
    """The verdict and every run. The first run is the default's."""
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "runs.csv"
        words = shlex.split(f"palo tune {OPTIONS} --json --export-runs '{table}' -- {COMMAND}")
        verdict = json.loads(subprocess.check_output(words, cwd=ROOT))
        rows = list(csv.DictReader(table.read_text().splitlines()))
    return verdict, [
        Run(
            configuration={name: row[name] for name in verdict["result"]},
            milliseconds=1000 * float(row["cost"]),
            percent_larger=100 * (float(row["limited"]) / float(rows[0]["limited"]) - 1),
            is_rejected=row["status"] == "rejected",
        )
        for row in rows
        if row["limited"]
    ]


def text(x: float, y: float, words: str, colour: str = GREY, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{colour}" text-anchor="{anchor}"{more}>{words}</text>'


def rule(y: float, more: str) -> str:
    return f'<path d="M{LEFT} {y:.0f}H{RIGHT}" stroke="{GREY}" {more}/>'


def draw(verdict: dict[str, Any], runs: list[Run]) -> list[str]:
    """A dot for each run, with its time across and its size upwards."""
    before, after = (1000 * verdict["measured"][side] for side in ("default", "best_guess"))
    # One run that the machine disturbed would squeeze all the others into a corner.
    slowest, total = 1.4 * float(before), len(runs)
    default, runs = runs[0].configuration, [run for run in runs if run.milliseconds < slowest]
    cut = f" (off the scale: {total - len(runs)})" if len(runs) < total else ""
    lowest, highest = -5, 1.05 * max(run.percent_larger for run in runs)

    def x(milliseconds: float) -> float:
        return LEFT + (RIGHT - LEFT) * milliseconds / slowest

    def y(percent: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (percent - lowest) / (highest - lowest)

    def dot(run: Run, paint: str) -> str:
        return f'<circle cx="{x(run.milliseconds):.0f}" cy="{y(run.percent_larger):.0f}" r="4" {paint}/>'

    bold = ' font-weight="bold"'
    parts = [
        text(405, 20, f"palo tune on xz: each dot is one of {total} runs{cut}", more=' font-size="16"'),
        text(405, BOTTOM + 36, "CPU time"),
        text(-136, 16, "output size", more=' transform="rotate(-90)"'),
        rule(y(LIMIT), 'stroke-dasharray="5 4"'),
        text(RIGHT, y(LIMIT) - 6, f"the limit: {LIMIT}% larger. Hollow dots broke it", anchor="end"),
    ]
    for percent in range(0, int(highest) + 1, 5):
        parts += [rule(y(percent), 'opacity="0.25"'), text(LEFT - 6, y(percent) + 4, f"+{percent}%", anchor="end")]
    parts += [text(x(time), BOTTOM + 16, f"{time} ms") for time in range(0, int(slowest) + 1, 5)]
    for run in runs:
        parts.append(dot(run, f'fill="none" stroke="{GREY}"' if run.is_rejected else f'fill="{BLUE}" opacity="0.35"'))

    result = {name: str(value) for name, value in verdict["result"].items()}
    for configuration, colour, time, label in [
        (default, ORANGE, before, f"the default: {before:.1f} ms"),
        (result, GREEN, after, f"proven faster: {after:.1f} ms"),
    ]:
        parts += [dot(run, f'fill="{colour}"') for run in runs if run.configuration == configuration]
        parts.append(text(x(time), y(0) + 21, label, colour, more=bold))
    return parts


if __name__ == "__main__":
    verdict, runs = tune()
    if verdict["outcome"] != "improved":
        sys.exit("nothing was proven, so the picture is unchanged")
    frame = 'xmlns="http://www.w3.org/2000/svg" width="760" height="276" viewBox="0 0 760 276"'
    lines = [f'<svg {frame} font-family="sans-serif" font-size="13">', *draw(verdict, runs), "</svg>\n"]
    (ROOT / "docs/plots/tune-xz.svg").write_text("\n".join(lines))
