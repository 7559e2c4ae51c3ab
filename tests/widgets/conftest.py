import sys
from types import SimpleNamespace

import pytest


@pytest.fixture
def opened(monkeypatch):
    """An explorer's figure, `update` and controls, without the recording of every state."""

    def keep(figure, update, alt, **controls):
        return SimpleNamespace(axes=figure.axes, update=update, **controls)

    def build(explorer, *arguments, **options):
        monkeypatch.setattr(sys.modules[explorer.__module__], "Explorer", keep)
        return explorer(*arguments, **options)

    return build
