#!/usr/bin/env bash
# Gradescope runs this once, with a network, as it builds the autograder's image.
set -euo pipefail
cd "${AUTOGRADER:-/autograder}/source"

if ! command -v uv; then
    apt-get update
    apt-get install --yes python3-venv
    python3 -m venv tools
    tools/bin/pip install uv
    PATH="$PWD/tools/bin:$PATH"
fi
# The image's own Python is too old, so uv fetches the version that the course was released with.
uv venv --clear --no-project --python "$(cat python-version.txt)" environment
uv pip install --python environment --requirement requirements.txt

# Fetch the sandbox, and fail the build unless the reference solutions pass every test in it.
LOGREG_CACHE="$PWD/cache" environment/bin/python -m helpers.instructor.gradescope.run prepare
