"""The public API of the notebooks. Each name in __init__.pyi is imported on first use."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__.remove("reference")  # a handout has none, and `from helpers import *` must work there
