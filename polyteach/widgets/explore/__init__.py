"""The course's explorers, one short file each. All take the user's own data or true function."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
