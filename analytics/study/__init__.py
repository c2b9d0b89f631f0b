"""Studies: analyzing a log, saving and opening the result, and scoring a new cohort."""

import lazy_loader

# The names in __init__.pyi load on first use, so that an export loads no reader and no kernel.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
