"""The examples, the manual and the docstrings run as they are written."""

import doctest
import re
import runpy
from pathlib import Path

import pytest

import palo

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ["tune_model", "prove_study"])
def test_an_example_proves_a_gain(name):
    assert runpy.run_path(str(ROOT / "examples/python" / f"{name}.py"), run_name="__main__")["verdict"].improved


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_a_page_prints_what_it_shows(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    blocks = "\n".join(re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    examples = doctest.DocTestParser().get_doctest(blocks, {}, page, None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert tried > 0 and failed == 0


@pytest.mark.parametrize("module", [palo, palo._study])
def test_the_docstrings_are_right(module):
    failed, tried = doctest.testmod(module)
    assert tried > 0 and failed == 0
