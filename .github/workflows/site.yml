# Publishes the course on GitHub Pages. Once, set Settings > Pages > Source to "GitHub Actions".
name: Site
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
concurrency: site
jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - run: python -m pip install uv
      - run: uv sync --group dev
      - name: Try the plots in a browser, before anything is published
        run: |
          LOGREG_PYODIDE=$(uv run python -c \
            "from helpers.instructor.site import distribution; print(distribution.DISTRIBUTION_URL)")
          export LOGREG_PYODIDE
          uv run pytest -n0 -m slow tests/e2e/test_site.py -k plots
      - run: uv run logreg site _site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _site
  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
