// Run warm_up.py in Pyodide, under Deno, on ./packages and ./standard_library.

import { pathToFileURL } from "node:url";

const [pyodideDirectory] = Deno.args;
const { loadPyodide } = await import(pathToFileURL(`${pyodideDirectory}/pyodide.mjs`));
const pyodide = await loadPyodide({ indexURL: pyodideDirectory });
pyodide.mountNodeFS(pyodide.runPython("import site; site.getsitepackages()[0]"), "packages");
pyodide.mountNodeFS("/standard_library", "standard_library");
try {
  pyodide.runPython("import course_site.warm_up; course_site.warm_up.run_warm_up()");
} catch (error) {
  console.error(error.message || error);
  Deno.exit(1);
}
