"""Sequences of actions: frequent patterns, what sets two sides apart, and mirrors of teamwork."""

import lazy_loader

# The names in __init__.pyi load on first use, so that a command's help loads nothing heavy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
