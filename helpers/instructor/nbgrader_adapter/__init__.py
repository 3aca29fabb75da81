"""The only package that imports nbgrader or knows its schema, directories and receipts.

Its exports are loaded lazily, because nbgrader is slow to import.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
