"""One run of `pytest --palo`: read the history, order the tests, and record what happened."""

import importlib.machinery
import importlib.util
import json
import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from ._files import project_files
from ._layout import Layout
from ._line import line
from ._others import rival
from ._timing import Timing

if TYPE_CHECKING:
    from palo._native import Suite

# With these, no test is really run.
DRY_RUNS = ("collectonly", "setuponly", "setupplan")


class Plugin:
    """Under pytest-xdist the controller has the history, and each worker finds the same order from what it is sent."""

    def __init__(self, config: pytest.Config) -> None:
        self.config, self.timing = config, Timing()
        self.sent: dict[str, Any] | None = getattr(config, "workerinput", None)
        self.suite: Suite | None = None
        # The tests in pytest's order, their shared fixtures, and the order that was advised.
        self.plan: tuple[list[str], list[tuple[str, list[tuple[int, int]]]], list[int]] | None = None
        self.has_workers = False
        self.said = "no test ran"

    @contextmanager
    def harmless(self, outcome: str) -> Iterator[None]:
        """No fault of this plugin, or of its files, may fail a suite."""
        try:
            yield
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # noqa: BLE001 (a panic in Rust is no Exception)
            self.said = f"{outcome}: {str(error) or type(error).__name__}"

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        if other := rival(self.config):
            self.said = f"left the order to {other}" + " (turn it off with -p no:randomly)" * ("randomly" in other)
            return
        with self.harmless("kept pytest's order"):
            if self.sent is None:
                root = self.config.rootpath
                self.suite = native().Suite(history_folder(self.config), root, project_files(root))
            elif "palo" in self.sent:
                self.suite = native().Suite.unpack(self.sent["palo"])
            self.config.pluginmanager.register(self.timing, "palo-timing")

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        self.has_workers = True
        if self.suite:
            node.workerinput["palo"] = self.suite.pack()
            if self.suite.has_run() and not self.suite.is_worse():
                # pytest-xdist would otherwise hand out the largest files first.
                self.config.option.loadscopereorder = False

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> Generator[None, None, None]:
        if self.suite and session.items:
            with self.harmless("kept pytest's order"):
                self.reorder(self.suite, session)
        yield

    def reorder(self, suite: "Suite", session: pytest.Session) -> None:
        layout = Layout(session, set(suite.fragile_files()))
        tests = [encodable(item.nodeid) for item in layout.items]
        fixtures = [(encodable(start.name), start.users) for start in layout.starts if start.is_certain]
        order = suite.order(tests, layout.blocks, layout.chains, fixtures)
        advised = layout.permitted(order) if suite.has_run() else order
        if advised is None:
            self.said = "kept pytest's order, which another plugin or a conftest.py decides"
            return
        if not suite.is_worse():
            layout.follow(advised)
        self.plan = (tests, fixtures, advised)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if output := getattr(node, "workeroutput", {}).get("palo"):
            plan, self.said, shared, fixtures = json.loads(output)
            self.timing.shared |= shared
            self.timing.fixtures |= fixtures
            if plan:
                self.plan = (plan[0], [(name, [(a, b) for a, b in users]) for name, users in plan[1]], plan[2])

    def pytest_sessionfinish(self) -> None:
        if self.sent is not None:
            output = [self.plan, self.said, self.timing.shared, self.timing.fixtures]
            self.config.workeroutput["palo"] = json.dumps(output)  # type: ignore[attr-defined]
        elif self.suite and self.timing.reports and not any(self.config.getoption(it, None) for it in DRY_RUNS):
            with self.harmless("this run was not recorded"):
                self.record(self.suite)

    def record(self, suite: "Suite") -> None:
        if not self.plan:
            return
        tests, fixtures, advised = self.plan
        has_run, was_followed, damage = suite.has_run(), not suite.is_worse(), suite.damage()
        is_partial = self.has_workers or bool(self.config.getoption("maxfail"))
        times = {encodable(name): time for name, time in self.timing.fixtures.items()}
        recorded = json.loads(suite.record(tests, fixtures, advised, self.timing.results(tests), times, is_partial))
        began = "the history could not be read, so began a new one" if damage else "began a history"
        self.said = (
            line(recorded, was_followed, self.has_workers) if has_run else f"{began}; the next run will be reordered"
        )

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, None, None]:
        yield
        terminalreporter.write_line(f"palo: {self.said}")


def encodable(name: str) -> str:
    """A file's name need not be UTF-8."""
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()


def history_folder(config: pytest.Config) -> Path:
    if hasattr(config, "cache"):
        return config.cache.mkdir("palo")
    folder = config.rootpath / ".pytest_cache" / "d" / "palo"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".gitignore").write_text("*\n")
    return folder


def native() -> Any:
    """`palo._native` without the rest of the package, whose imports are slow and could change what tests see."""
    name = "palo._native"
    if name in sys.modules:
        return sys.modules[name]
    # A project may have a package of its own called `palo`.
    spec = importlib.machinery.PathFinder.find_spec(name, [str(Path(__file__).parents[1] / "palo")])
    if not spec or not spec.loader:
        raise ImportError(f"{name} is not installed")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
