"""Runs inside a notebook's kernel, and spares matplotlib a drawing that nobody sees."""

import sys


def skip_unseen_drawing() -> None:
    """After each cell pyplot redraws its stale figures. Inline ones are then drawn again."""

    def mark_as_drawn() -> None:
        helpers = sys.modules.get("matplotlib._pylab_helpers")
        for manager in helpers.Gcf.get_all_fig_managers() if helpers else ():
            if type(manager.canvas).__name__ == "FigureCanvasAgg":
                manager.canvas.figure.stale = False

    sys.modules["IPython"].get_ipython().events.register("post_execute", mark_as_drawn)
