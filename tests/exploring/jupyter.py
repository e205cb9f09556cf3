"""A JupyterLab of a test's own, on loopback, with one notebook."""

import json
import os
import secrets
import subprocess
import sys
from contextlib import contextmanager

import nbformat

from tests.xvfb import until


@contextmanager
def jupyterlab(folder, *cells):
    """The URL that opens the notebook."""
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / "model.ipynb")
    token = secrets.token_hex()
    homes = "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"
    environment = os.environ | dict.fromkeys(homes, str(folder / "home")) | {"JUPYTER_TOKEN": token}
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        # These would ask the internet.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=folder, env=environment) as server:

        def details():
            assert server.poll() is None, "JupyterLab ended"
            return next((file.read_text() for file in folder.glob("home/jpserver-*.json")), "")

        try:
            port = json.loads(until(details, "JupyterLab"))["port"]
            yield f"http://127.0.0.1:{port}/doc/tree/model.ipynb?token={token}"
        finally:
            server.terminate()
