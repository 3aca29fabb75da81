"""Code that runs in Pyodide, where this directory is installed as the package `course_site`."""
