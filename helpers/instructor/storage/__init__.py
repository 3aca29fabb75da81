"""The course's database, the JSON record of each stored class, and the format migrations."""

from helpers.instructor.storage.database import Database
from helpers.instructor.storage.migrations import migrate_format_1, read_result
from helpers.instructor.storage.records import (
    GRADEBOOK_SNAPSHOT,
    CachedSubmission,
    UploadHistory,
)

__all__ = [
    "GRADEBOOK_SNAPSHOT",
    "CachedSubmission",
    "Database",
    "UploadHistory",
    "migrate_format_1",
    "read_result",
]
