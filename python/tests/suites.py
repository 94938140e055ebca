"""Small projects, run by the real pytest with only the plugins that a test asks for."""

import os
import re
import subprocess
import sys
from typing import NamedTuple

from palo import _native
from pytest_palo._files import project_files


class Ran(NamedTuple):
    code: int
    text: str

    @property
    def order(self):
        return list(dict.fromkeys(re.findall(r"(?m)^(?:\[gw\d\].* )?(\S+\.py::\S+)", self.text)))

    @property
    def said(self):
        (line,) = self.lines("palo: ")
        return line

    def lines(self, start):
        return sorted(line for line in self.text.splitlines() if line.startswith(start))


class Suite:
    def __init__(self, folder):
        self.folder, self.histories = folder, folder / ".pytest_cache/d/palo"
        self.variables = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "GIT_CEILING_DIRECTORIES": str(folder.parent)}
        self.write({"pytest.ini": ""})

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)

    def start(self, *options, is_plain=False):
        # Without -B, Python would miss an edit made within a second. -I leaves this folder off the path, as `pytest` does.
        command = [sys.executable, "-B", *["-I"] * is_plain, "-m", "pytest", "-v", "--tb=line", *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=os.environ | self.variables, **pipes)

    def run(self, *options, is_plain=False):
        process = self.start(*options, is_plain=is_plain)
        text = process.communicate()[0]
        return Ran(process.returncode, text)

    def palo(self, *options):
        return self.run("-p", "pytest_palo", "--palo", *options)

    def remember(self, tests, results, advised=None):
        """Adds a run with made-up results to the history."""
        self.histories.mkdir(parents=True, exist_ok=True)
        history = _native.Suite(self.histories, self.folder, project_files(self.folder))
        history.record(tests, [], advised or range(len(tests)), results, {}, False)
