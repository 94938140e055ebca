"""Lets `pytest -p palo_order` find the file that `palo order --emit pytest` wrote, as `python -m pytest` does."""

from pathlib import Path

_emitted = Path("palo_order.py").resolve()
if not _emitted.is_file():
    raise ImportError(f"there is no {_emitted}; write it with `palo order RUNS --emit pytest --output palo_order.py`")
exec(compile(_emitted.read_bytes(), _emitted, "exec"))  # noqa: S102
