"""What no order may break, by the real pytest: under `--palo`, and under the file of `--emit pytest`."""

import random

import pytest

from pytest_palo._blocks import arranged, nested

STARTS = """
import pytest
def shared(scope, **more):
    def fixture(request):
        print(f"\\nSTART {request.fixturename} {request.node.name} {getattr(request, 'param', '')}")
    return pytest.fixture(scope=scope, **more)(fixture)
"""


def test_any_ranks_keep_spans_together_and_chains_in_order():
    for seed in range(2000):
        chance = random.Random(seed)
        spans = [tuple(sorted(chance.sample(range(11), 2))) for _ in range(seed % 5)]
        chains = [sorted(chance.sample(range(10), 3)) for _ in range(seed % 3)]
        order = arranged([chance.random() for _ in range(10)], nested(spans), chains)
        assert sorted(order) == list(range(10))
        assert all([test for test in order if test in chain] == chain for chain in chains), seed
        for start, end in spans:
            turns = [order.index(test) for test in range(start, end)]
            assert max(turns) - min(turns) == end - start - 1, seed
    assert arranged([4, 3, 2, 1, 0], nested([(1, 3)]), [[0, 3]]) == [4, 0, 3, 2, 1]


def test_no_fixture_starts_again(suite, prefer):
    suite.write(
        {
            "starts.py": STARTS,
            "conftest.py": "from starts import *\nbackend = shared('session', params='xy')\nlate = shared('module')",
            "db/__init__.py": "",
            "db/conftest.py": "from starts import *\nserver = shared('package', autouse=True)",
            "db/test_a.py": "def test_one(): pass\ndef test_two(): pass",
            "db/test_b.py": "def test_one(): pass",
            "old/__init__.py": "def setup_module(): print('\\nSTART old')",
            "old/test_c.py": "def test_one(): pass\ndef test_two(): pass",
            "test_asks.py": "import pytest\n@pytest.mark.parametrize('n', 'ab')\n"
            "def test_it(n, request): request.getfixturevalue('late')",
            "test_class.py": "import unittest\nclass TestIt(unittest.TestCase):\n    @classmethod\n"
            "    def setUpClass(cls): print('\\nSTART class')\n    def test_a(self): pass\n    def test_b(self): pass",
            "test_p.py": "import pytest\n@pytest.mark.usefixtures('backend')\ndef test_p(): pass\ndef test_q(): pass",
            "test_r.py": "import pytest\n@pytest.mark.usefixtures('backend', 'late')\ndef test_r(): pass",
            "test_z.py": "def test_z(): pass",
        }
    )
    own = suite.run("-s")
    moved = prefer([*own.order[::-2], *own.order[-2::-2]], "-s")
    assert moved.lines("START") == own.lines("START") and len(own.lines("START")) == 8
    assert moved.order[0] == "test_z.py::test_z" and sorted(moved.order) == sorted(own.order)


def test_marks_and_hooks_keep_their_order_though_the_tests_were_in_it_already(suite, prefer):
    suite.write(
        {
            "conftest.py": "import pytest\ndef pytest_collection_modifyitems(config, items):\n"
            "    config.hook.pytest_deselected(items=[it for it in items if 'unwanted' in it.name])\n"
            "    items[:] = sorted((it for it in items if 'unwanted' not in it.name), key=lambda it: 'last' in it.name)\n"
            "    for it in items: it.add_marker(pytest.mark.skipif(False, reason=''))",
            "test_a.py": "import pytest\ndef test_create(): pass\n"
            "@pytest.mark.order(after='test_create')\ndef test_read(): pass\ndef test_unwanted(): pass",
            "test_b.py": "import pytest\n@pytest.mark.dependency(name='b')\ndef test_b(): pass",
            "test_c.py": "import pytest\n@pytest.mark.dependency(depends=['b'], scope='session')\ndef test_c(): pass",
            "test_d.py": "def test_free(request): assert len(request.node.own_markers) == 1\ndef test_last(): pass",
        }
    )
    plugins = ("-p", "pytest_order.plugin", "-p", "pytest_dependency")
    moved = prefer(suite.run(*plugins).order[::-1], *plugins)
    names = [test.split("::test_")[1] for test in moved.order]
    assert (names[0], names[-1]) == ("free", "last") and "6 passed, 1 deselected" in moved.text
    assert names.index("create") < names.index("read")


def test_djangos_transactions_stay_after_its_other_tests(suite, prefer):
    mark = "import pytest\n@pytest.mark.django_db(transaction={})\ndef test_it(): pass"
    suite.write(
        {
            "settings.py": "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': ':memory:'}}",
            **{f"test_{name}.py": mark.format(name == "c") for name in "abc"},
        }
    )
    moved = prefer([f"test_{name}.py::test_it" for name in "cba"], "-p", "pytest_django.plugin", "--ds", "settings")
    assert [test[5] for test in moved.order] == list("bac") and "3 passed" in moved.text


def test_a_hook_that_goes_by_places_keeps_its_order_or_its_tests(suite, prefer):
    suite.write({"test_a.py": "".join(f"def test_{name}(): pass\n" for name in "abcd")})
    tests = [f"test_a.py::test_{name}" for name in "dcba"]
    suite.write({"conftest.py": "def pytest_collection_modifyitems(items): del items[2:]"})
    assert prefer(tests).order == tests[2:]
    suite.write({"conftest.py": "def pytest_collection_modifyitems(items): items.append(items.pop(0))"})
    assert [test[-1] for test in prefer(tests).order] == list("bcda")


def test_tests_that_leave_state_for_each_other_stay_in_order(suite, prefer):
    pairs = [
        ("made = []", "made.append(1)", "made"),
        ("made = None", "global made; made = 1", "made"),
        ("import os", "os.environ['MADE'] = 'yes'", "os.environ['MADE']"),
        ("import store", "store.made.append(1)", "store.made"),
        ("import store\nshop = store.Shop()", "assert shop.open()", "shop.is_open"),
        ("", "open('made', 'w').close()", "open('made')"),
    ]
    files = {
        f"test_{name}.py": f"{top}\ndef test_make():\n    {make}\ndef test_use():\n    assert {use}\n"
        for name, (top, make, use) in zip("abcdef", pairs, strict=True)
    }
    files["store.py"] = "made = []\nclass Shop:\n    def open(self):\n        self.is_open = True\n        return 1"
    files["test_g.py"] = (
        "import pytest\n@pytest.fixture(scope='module')\ndef cart(): return []\n"
        "def test_make(cart): cart.append(1)\ndef test_use(cart): assert cart"
    )
    files["test_h.py"] = "CASES = [1]\ndef test_make(): assert CASES\ndef test_use(): assert CASES[0] == 1"
    suite.write(files)
    moved = prefer([f"test_{name}.py::test_{verb}" for name in "hgfedcba" for verb in ("use", "make")])
    assert "16 passed" in moved.text and moved.order[0] == "test_h.py::test_use"


@pytest.mark.parametrize("mode", ["load", "loadfile", "loadscope", "loadgroup", "worksteal"])
def test_the_order_is_followed_under_xdist(suite, prefer, mode):
    suite.write({"test_big.py": "def test_a(): pass\ndef test_b(): pass", "test_small.py": "def test_a(): pass"})
    tests = ["test_small.py::test_a", "test_big.py::test_b", "test_big.py::test_a"]
    moved = prefer(tests, "-p", "xdist.plugin", "-n1", "--dist", mode)
    assert moved.order == tests


def test_plain_pytest_finds_the_emitted_file(suite, command):
    suite.write({"test_a.py": "def test_a(): pass\ndef test_b(): pass"})
    emit(suite, command, ["test_a.py::test_b", "test_a.py::test_a"])
    assert suite.run("-p", "palo_order", is_plain=True).order[0] == "test_a.py::test_b"


def emit(suite, command, tests):
    suite.write({"history.csv": "Cycle,Name,Duration,Verdict\n" + "".join(f"1,{test},1,0\n" for test in tests)})
    command("order", "history.csv", "--emit", "pytest", "--output", "palo_order.py")


@pytest.fixture(params=["option", "file"])
def prefer(request, suite, command):
    """Runs the suite after a history by which `tests` are the best order."""

    def run(tests, *options):
        if request.param == "file":
            emit(suite, command, tests)
            return suite.run("-p", "palo_order", *options)
        suite.remember(tests, [(3.0**place, False) for place in range(len(tests))])
        return suite.palo(*options)

    return run
