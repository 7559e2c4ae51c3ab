import threading

from nbformat.v4 import new_code_cell, new_notebook

from polyteach.reports.export.execution import run_notebook
from polyteach.reports.notebook_page import notebook_html

CAPTURING = """out = ipywidgets.Output()
with out:
    for _ in range(3):
        display(IPython.display.HTML("<i>kept</i>" + " " * 200_000))
out"""


def test_output_widgets_do_not_stall_a_run(tmp_path):
    sources = ["import IPython, ipywidgets", *[CAPTURING] * 15]
    notebook = new_notebook(cells=[*map(new_code_cell, sources)])
    give_up = threading.Timer(60, (stop := threading.Event()).set)
    give_up.start()
    try:
        run_notebook(notebook, tmp_path, "n", stop=stop)
    finally:
        give_up.cancel()
    assert notebook_html(notebook).count("<i>kept</i>") == 45
