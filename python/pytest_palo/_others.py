"""Other plugins have the last word on the order.

What a hook requires cannot be read from what it did: it may have found the tests in order already. So each hook that may
move tests is called again, on the order that is proposed.
"""

from __future__ import annotations

import ast
import contextlib
import inspect
import io
import textwrap
import warnings
from collections.abc import Iterator
from typing import Any

HOOK = "pytest_collection_modifyitems"
# These options choose the whole order, or rely on its staying the same.
RIVALS = {
    "stepwise": "--stepwise",
    "newfirst": "--new-first",
    "randomly_reorganize": "pytest-randomly",
    "random_order_enabled": "--random-order",
    "rank": "--rank",
}


def rival(config: Any) -> str | None:
    return next((name for option, name in RIVALS.items() if config.getoption(option, None)), None)


def settled(session: Any, proposed: list[Any]) -> list[Any] | None:
    """The order that the hooks make of a proposal, or None if they would not even keep their own."""
    manager, own = session.config.pluginmanager, list(session.items)
    hooks = getattr(manager.hook, HOOK).get_hookimpls()
    # pluggy lists hooks in reverse. A wrapper mostly acts after the others, the innermost first.
    wrappers = [hook for hook in hooks if hook.hookwrapper or getattr(hook, "wrapper", False)]
    movers = [
        hook for hook in [*(it for it in hooks[::-1] if it not in wrappers), *wrappers] if may_move(hook, session)
    ]
    if not movers:
        return proposed

    def settle(order: list[Any]) -> list[Any]:
        for mover in movers:
            session.items[:] = order
            call = manager.subset_hook_caller(HOOK, [hook.plugin for hook in hooks if hook is not mover])
            call(session=session, config=session.config, items=session.items)
            # A hook that shares out tests by their places has had its say.
            if len(session.items) == len(own) and set(session.items) == set(own):
                order = list(session.items)
        return order

    with undone(session):
        order = settle(proposed)
        return order if order == proposed or settle(own) == own else None


def may_move(hook: Any, session: Any) -> bool:
    """A hook that only loops over the tests moves none."""
    if hook.plugin_name == "lfplugin":
        return bool(session.config.getoption("failedfirst"))
    if hook.function.__module__.partition(".")[0] in ("_pytest", "xdist"):
        return False
    try:
        nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(hook.function)))))
    except (OSError, TypeError, SyntaxError):
        return True
    harmless = {node.iter for node in nodes if isinstance(node, (ast.For, ast.comprehension))}
    harmless |= {node.func for node in nodes if isinstance(node, ast.Call)}
    uses = (node for node in nodes if "items" in (getattr(node, "id", None), getattr(node, "attr", None)))
    return not harmless.issuperset(uses)


@contextlib.contextmanager
def undone(session: Any) -> Iterator[None]:
    """Hides what the hooks report, and takes back what they do to the tests."""
    relay, own = session.config.hook, list(session.items)
    saved = [(dict(vars(item)), list(item.own_markers), list(item.user_properties)) for item in own]
    deselected, relay.pytest_deselected = relay.pytest_deselected, lambda items: None
    try:
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        relay.pytest_deselected, session.items[:] = deselected, own
        for place, item in enumerate(own):
            attributes, item.own_markers[:], item.user_properties[:] = saved[place]
            vars(item).update(attributes)
