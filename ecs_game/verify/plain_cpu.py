"""Making a new process compute as an old CPU would."""

import os
import platform

from ecs_game.saves.platforms import vector_features


def without_vector_features() -> dict[str, str]:
    """Environment variables for the libraries that choose their code by the CPU.

    LLVM is left alone: it keeps to the arithmetic that it is given, and compiling again is slow.
    """
    already_off = os.environ.get("NPY_DISABLE_CPU_FEATURES", "").split()
    settings = {
        "NPY_DISABLE_CPU_FEATURES": " ".join([*already_off, *vector_features()]),
        # NumPy refuses to start with both.
        "NPY_ENABLE_CPU_FEATURES": "",
    }
    if platform.machine().lower() in ("x86_64", "amd64"):
        settings["GLIBC_TUNABLES"] = "glibc.cpu.hwcaps=-AVX,-AVX2,-FMA,-FMA4"
        settings["OPENBLAS_CORETYPE"] = "Nehalem"
    return settings
