"""The time of each test, apart from the fixtures that it shares with others."""

from collections.abc import Generator
from time import perf_counter
from typing import Any

import pytest

from ._fixtures import fixture_name


class Timing:
    """A plugin. Under pytest-xdist the controller sees every report, but only the workers see fixtures."""

    def __init__(self) -> None:
        # pytest keeps the reports anyway, and they are quicker to read all at once.
        self.reports: list[pytest.TestReport] = []
        # The seconds that shared fixtures took within each test, and those that each took to start.
        self.shared: dict[str, float] = {}
        self.fixtures: dict[str, float] = {}
        self.unassigned = 0.0

    def results(self, tests: list[str]) -> list[tuple[float, bool] | None]:
        """Each test's seconds and whether it failed, unless it was not reached or was interrupted."""
        seconds = {test: -time for test, time in self.shared.items()}
        has_failed: dict[str, bool] = {}
        for report in self.reports:
            test = report.nodeid
            # A subtest's time is part of its test's.
            if not hasattr(report, "context"):
                seconds[test] = seconds.get(test, 0.0) + report.duration
            if report.outcome == "failed":
                has_failed[test] = True
            elif report.when == "teardown":
                has_failed.setdefault(test, False)
        return [(max(seconds[test], 0.0), has_failed[test]) if test in has_failed else None for test in tests]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.reports.append(report)
        if self.unassigned:
            self.shared[report.nodeid] = self.shared.get(report.nodeid, 0.0) + self.unassigned
            self.unassigned = 0.0

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: pytest.FixtureRequest) -> Generator[None, None, None]:
        if fixturedef.scope == "function" or isinstance(request.node, pytest.Item):
            yield
            return
        began = 0.0

        def begin() -> None:
            nonlocal began
            began = perf_counter() - self.unassigned

        def end() -> float:
            """Leaves out the time of fixtures that this one asked for, which is counted already."""
            seconds = max(perf_counter() - self.unassigned - began, 0.0)
            self.unassigned += seconds
            return seconds

        # Finalizers run last first, so these two also time the teardown.
        request.addfinalizer(end)
        begin()
        yield
        self.fixtures[fixture_name(request.node, fixturedef.argname)] = end()
        request.addfinalizer(begin)
