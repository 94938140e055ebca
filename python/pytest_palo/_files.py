"""The files of a project, each with a stamp that changes when it does. Python files are read, and need none."""

import os
import subprocess
from functools import cache
from pathlib import Path

# A larger repository is a monorepo, of which only the part under pytest's root is looked at.
MOST_FILES = 20_000


def project_files(root: Path) -> list[tuple[str, str]]:
    files = from_git(root)
    own = [file for file in files if not file[0].startswith("../")]
    # There is no repository, or it ignores this folder. The history then looks for Python files itself.
    if not own:
        return []
    return files if len(files) <= MOST_FILES else sorted(own, key=lambda it: not it[0].endswith(".py"))[:MOST_FILES]


def from_git(root: Path) -> list[tuple[str, str]]:
    """No commit is looked at, so a shallow clone will do. Of untracked files, only Python ones are not a run's output."""
    command = ["git", "ls-files", "-z", "-t", "--stage", "--modified", "--others", "--exclude-standard", ":/"]
    try:
        listed = subprocess.run(
            command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=30, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return []

    @cache
    def is_in_environment(folder: str) -> bool:
        return bool(folder) and (is_environment(root / folder) or is_in_environment(os.path.dirname(folder)))

    files = {}
    for entry in listed.stdout.decode(errors="replace").split("\0")[:-1]:
        tag, rest = entry[0], entry[2:]
        blob, path = ("", rest) if tag == "?" else rest.split("\t", 1)
        if path.endswith(".py"):
            if tag != "?" or not is_in_environment(os.path.dirname(path)):
                files[path] = ""
        elif tag != "?":
            files[path] = stamp(root / path) if tag == "C" else blob
    return sorted(files.items())


def stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return "gone"
    return f"{status.st_size} {status.st_mtime_ns}"


def is_environment(folder: Path) -> bool:
    return os.path.exists(folder / "pyvenv.cfg") or os.path.exists(folder / "conda-meta")
