"""Signs that a file's tests leave state for each other, though they declare no order. A false alarm costs only time."""

from __future__ import annotations

import re
import sys
from collections import deque
from pathlib import Path
from types import ModuleType
from typing import Any

PLAIN_SIGNS = [
    re.compile(sign)
    for sign in (
        r"global \w+ *[,;#\r\n]",
        r"def test_?\d+_",
        r"cls\.\w+ [-+|]?= ",
        r"__class__\.\w+ [-+|]?= ",
        r"type\(self\)\.\w+ [-+|]?= ",
        r"""open\(["'][^"'\n]+["'], ["']w""",
        r"""Path\(["'][^"'\n]+["']\)\.(write|touch|mkdir)""",
        r"pytest_steps",
    )
]
# Within a function, a statement such as `name.attribute[key] = value` or `name.method()`.
STATEMENT = re.compile(r"[\n:;][ \t]+(\w+)([.\[][^=\n(]*)(\(|= )")
ASSIGNMENT = re.compile(r"\n(\w+)(?:: [^=\n]+)? = ")
MUTATOR = re.compile(r"\.(append|extend|insert|add|update|setdefault|pop|remove|clear)$")
CONTAINERS = (list, dict, set, deque)
# Objects from these hold nothing that a test would check.
STATELESS = {"_pytest", "builtins", "hypothesis", *getattr(sys, "stdlib_module_names", ())} - {"sqlite3", "types"}


def shares_state(module: Any) -> bool:
    names = vars(module)
    text = Path(module.__file__).read_bytes().decode("latin-1")
    if any(sign.search(text) for sign in PLAIN_SIGNS):
        return True
    # Only types are looked at, since a proxy may act when it is touched.
    if any(is_stateful(type(names[name])) for name in set(ASSIGNMENT.findall(text)) if name in names):
        return True
    classes = [value for value in names.values() if issubclass(type(value), type)]
    for name, path, action in set(STATEMENT.findall(text)):
        if name == "self":
            attribute = re.split(r"\W", path)[1]
            is_changed = path.rstrip() != f".{attribute}"
            if is_changed and any(type(vars(owner).get(attribute)) in CONTAINERS for owner in classes):
                return True
        elif name in names and not is_local(name, text):
            kind = type(names[name])
            is_object = not issubclass(kind, (ModuleType, type)) and not kind.__module__.startswith("logging")
            if action != "(" or is_object or name != "os" and MUTATOR.search(path):
                return True
    return False


def is_stateful(kind: type) -> bool:
    """Whether this is the type of an object such as a client or a store."""
    return not issubclass(kind, (type, tuple, str, int, float)) and kind.__module__.partition(".")[0] not in STATELESS


def is_local(name: str, text: str) -> bool:
    """Whether a function assigns to the name, or it is a fixture's."""
    return f"  {name} = " in text or f"def {name}(" in text
