"""The built-in sets, and the readers behind `helpers.datasets`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
