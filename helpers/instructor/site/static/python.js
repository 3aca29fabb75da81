// JupyterLite loads this module instead of pyodide.mjs. It installs the course's packages too.

import { unzipSync } from "./fflate.js";
import { loadPyodide as loadBarePyodide } from "./pyodide.mjs";

const ARCHIVE_NAMES = ["libraries.zip", "course.zip"];

async function fetchArchive(name) {
  // Revalidate the cached copy, so that corrected checks take effect immediately.
  const response = await fetch(new URL(name, import.meta.url), { cache: "no-cache" });
  if (!response.ok) throw new Error(`Cannot load ${response.url}: ${response.status}`);
  return unzipSync(new Uint8Array(await response.arrayBuffer()));
}

/** Load Pyodide with `options`, install the archives, start the kernel, and return Pyodide. */
export async function loadPyodide(options) {
  const [pyodide, ...archives] = await Promise.all([
    loadBarePyodide({ ...options, packages: [] }),
    ...ARCHIVE_NAMES.map(fetchArchive),
  ]);
  // Pyodide's own installer would unpack in Python, and load every compiled module, used or not.
  const sitePackages = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const [name, content] of archives.flatMap(Object.entries)) {
    const path = `${sitePackages}/${name}`;
    pyodide.FS.mkdirTree(pyodide.PATH.dirname(path));
    pyodide.FS.writeFile(path, content, { canOwn: true });
  }
  pyodide.runPython("import course_site.startup; course_site.startup.start_kernel()");
  return pyodide;
}
