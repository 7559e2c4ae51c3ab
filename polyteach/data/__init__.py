"""The table reader and the lessons' data sets."""

import lazy_loader

# `pt.datasets` is looked up here, and should not load pandas until then.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["datasets"])
