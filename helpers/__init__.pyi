from . import datasets, descent, plots, reference, widgets
from .api import check, example, hint, solution
from .datasets import load_dataset, use_dataset
from .descent import descend
from .student import earlier, status

__all__ = [
    "check",
    "datasets",
    "descend",
    "descent",
    "earlier",
    "example",
    "hint",
    "load_dataset",
    "plots",
    "reference",
    "solution",
    "status",
    "use_dataset",
    "widgets",
]
