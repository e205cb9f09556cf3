import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

SLOW_TO_SAVE = """
import sys, time
try:
    print("running", flush=True)
    time.sleep(60)
except KeyboardInterrupt:
    time.sleep(0.6)
    print("saved")
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one group alone")
def test_after_ctrl_c_it_waits_for_the_command_and_goes_no_further():
    code = f"import make, sys; make.run(sys.executable, '-c', {SLOW_TO_SAVE!r}); print('went on')"
    with subprocess.Popen(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[1],
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as make:
        assert make.stdout.readline() == "running\n"
        os.killpg(make.pid, signal.SIGINT)
        assert (make.stdout.read(), make.wait()) == ("saved\n", 130)
