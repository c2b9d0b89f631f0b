"""How good, how alike and how stable clusters are: functions of arrays."""

import lazy_loader

# The names in __init__.pyi load on first use, so that an export loads no reader and no kernel.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
