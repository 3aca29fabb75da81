from .assignment import clear_solutions, generate_assignment, get_release_directory, has_submissions
from .autograded import (
    create_autograded_notebook,
    get_autograded_directory,
    render_marking_guides,
    was_autograded_by_nbgrader,
)
from .autotests import expand_autotests
from .config import copy_nbgrader_config, write_nbgrader_config
from .feedback import write_feedback
from .formgrader import (
    clear_manual_entries,
    create_snapshot,
    import_manual_entries,
    import_penalties,
)
from .gradebook import Gradebook, GradebookEntry, GradebookSnapshot, GradeRow, encode_gradebook_id

__all__ = [
    "GradeRow",
    "Gradebook",
    "GradebookEntry",
    "GradebookSnapshot",
    "clear_manual_entries",
    "clear_solutions",
    "copy_nbgrader_config",
    "create_autograded_notebook",
    "create_snapshot",
    "encode_gradebook_id",
    "expand_autotests",
    "generate_assignment",
    "get_autograded_directory",
    "get_release_directory",
    "has_submissions",
    "import_manual_entries",
    "import_penalties",
    "render_marking_guides",
    "was_autograded_by_nbgrader",
    "write_feedback",
    "write_nbgrader_config",
]
