import math
import subprocess
import sys

import numpy as np

from ecs_game import compiled


def test_a_compiled_loop_with_no_file_to_cache_in_keeps_ieee_arithmetic():
    names = {}
    exec("def ratio(values):\n    return ((values[0] + 1.0) - values[0]) / values[1]", names)
    # Reordered, the numerator would be 1; and Python's own division would raise.
    assert math.isnan(compiled(names["ratio"])(np.array([1e17, 0.0])))


def test_llvm_is_not_imported_until_a_compiled_loop_is_called():
    code = "import sys, ecs_game as e; e.compiled(len); e.World().tick(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "esper" in modules
    assert "llvmlite" not in modules
