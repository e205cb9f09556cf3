"""All that can change the last bit of a plugin's arithmetic. None of it names a user or a host."""

import functools
import platform
from collections.abc import Iterable

import numpy as np


@functools.cache
def this_platform() -> dict[str, str]:
    from importlib import metadata  # Slow to import.

    return {
        "system": platform.system(),
        "CPU": platform.machine().lower().replace("amd64", "x86_64").replace("aarch64", "arm64"),
        "vector features": " ".join(vector_features()),
        "C library": " ".join(platform.libc_ver()).strip(),
        "Python": platform.python_version(),
        "NumPy": np.__version__,
        "llvmlite": metadata.version("llvmlite"),
    }


def vector_features() -> list[str]:
    """Those that NumPy uses here, and not on every CPU of this family."""
    return list(np.show_config(mode="dicts").get("SIMD Extensions", {}).get("found", ()))


def differences_from(platforms: Iterable[dict[str, str]]) -> list[str]:
    """Each as in "NumPy 2.0.1, here 2.4.6"."""
    here = this_platform()
    found = (
        f"{name} {there[name] or 'none'}, here {here[name] or 'none'}"
        for there in platforms
        for name in here
        if there.get(name, here[name]) != here[name]
    )
    return list(dict.fromkeys(found))
