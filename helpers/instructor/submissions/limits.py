"""Limits on the size of submissions. Each is far above the size of a real submission."""

MB = 2**20

MAX_EXPORT_ENTRY_COUNT = 400_000  # a nested ZIP counts as one entry

# The remaining limits apply to one attempt.
MAX_ENTRY_COUNT = 100_000
MAX_NOTEBOOK_COUNT = 1_000
MAX_SCRIPT_COUNT = 200
MAX_FILE_BYTES = 128 * MB
MAX_TOTAL_NOTEBOOK_BYTES = 256 * MB
MAX_TOTAL_ZIP_BYTES = 400 * MB  # a ZIP may contain a whole Python environment
MAX_ZIP_DEPTH = 3
MAX_DIRECTORY_DEPTH = 40
