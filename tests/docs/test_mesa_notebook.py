"""The blocks of "Coming from Mesa" run as the cells of a notebook, in a real kernel."""

import nbformat
import pytest
from nbclient import NotebookClient

from tests.docs.pages import ROOT, blocks_of
from tests.view.conftest import opengl as opengl


@pytest.mark.usefixtures("opengl")
def test_the_notebook_shows_the_world_a_plot_a_sweep_and_sliders(tmp_path):
    blocks = [each for each in blocks_of(ROOT / "docs/mesa.md") if each.language == "python"]
    cells = [nbformat.v4.new_code_cell(block.code) for block in blocks]
    notebook = nbformat.v4.new_notebook(cells=cells)
    NotebookClient(notebook, timeout=300).execute(cwd=tmp_path)
    outputs = [cell.outputs for cell in notebook.cells]
    pictures = [sum("image/png" in each.get("data", {}) for each in shown) for shown in outputs]
    assert pictures == [0, 0, 1, 1, 1, 0, 0]
    assert "application/vnd.jupyter.widget-view+json" in outputs[-1][-1]["data"]
    assert not [each.text for shown in outputs for each in shown if each.get("name") == "stderr"]
