"""Runs the report beside the newest Mesa, which may need a newer Python than this one."""

import subprocess
import sys

from benchmarks.peers import environment

environment.prepare(None, [])
if problem := environment.install("mesa==3.5.1", "networkx"):
    raise SystemExit(f"cannot install Mesa, which needs Python 3.12 or later: {problem}")
command = [environment.PYTHON, "-m", "benchmarks.models.report", *sys.argv[1:]]
sys.exit(subprocess.call(command, cwd=environment.ROOT))
