"""Detectors of states such as boredom, learned from observed clips of a log."""

import lazy_loader

# The names in __init__.pyi load on first use, so that a command's help loads nothing heavy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
