"""The location of the cache for downloads and resized images."""

import os
from pathlib import Path


def get_cache_directory() -> Path:
    """Return the directory in LOGREG_CACHE, or else the platform's user cache directory."""
    if configured_directory := os.environ.get("LOGREG_CACHE"):
        return Path(configured_directory).expanduser()
    import platformdirs

    return platformdirs.user_cache_path("logreg-course")
