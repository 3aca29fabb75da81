// One instance of Pyodide's CPython, without Pyodide's JavaScript side.

import { MemoryFileSystem } from "./file_system.js";
import { restrictImports } from "./imports.js";
import createModule from "./pyodide.asm.mjs";

delete WebAssembly.Suspending; // nothing here is asynchronous, so Pyodide need not prepare for it

const ENVIRONMENT = {
  HOME: "/scratch",
  TMPDIR: "/scratch",
  PATH: undefined,
  PYTHONHOME: "/",
  PYTHONHASHSEED: "0",
  PYTHONUTF8: "1",
  PYTHONDONTWRITEBYTECODE: "1",
};
const RTLD_NOW = 2;

export class PythonInstance {
  /** Return a new instance of `wasmModule`, whose file system holds `files`. */
  static async create(wasmModule, files) {
    const module = {
      noInitialRun: true,
      noFSInit: true,
      thisProgram: "python",
      mayLink: true,
      preRun: [() => Object.assign(module.ENV, ENVIRONMENT)],
      API: { config: {}, runtimeEnv: { IN_DENO: true } },
      instantiateWasm(imports, onInstantiated) {
        restrictImports(imports.env, module);
        onInstantiated(new WebAssembly.Instance(wasmModule, imports), wasmModule);
      },
    };
    return new PythonInstance(await createModule(module), files);
  }

  constructor(module, files) {
    this.module = module;
    this.stackTop = module.stackSave();
    this.fileSystem = new MemoryFileSystem(module, files);
    this.fileSystem.reset();
    // Load extensions first and in a fixed order, so that their addresses match the snapshot.
    for (const path of [...files.keys()].filter((path) => path.endsWith(".so"))) {
      if (!module._dlopen(module.stringToNewUTF8(path), RTLD_NOW)) {
        throw new Error(`Cannot load the extension module ${path}.`);
      }
    }
  }

  /** Initialize Python, run the trusted `code` with `channel`, and return a copy of the memory. */
  createSnapshot(code, channel) {
    this.fileSystem.reset(channel);
    this.module._Py_InitializeEx(0);
    if (this.runCode(code) !== 0) throw new Error(`The warm-up code failed: ${code}`);
    return this.module.HEAPU8.slice(0, this.module._sbrk(0));
  }

  /** Reset all state that a run can change to `snapshot`, like a fork, and connect `channel`. */
  restoreSnapshot(snapshot, channel) {
    const { module } = this;
    module.mayLink = false;
    if (module.HEAPU8.length < snapshot.length) module.growMemory(snapshot.length);
    module.HEAPU8.set(snapshot);
    module.HEAPU8.fill(0, snapshot.length);
    module.stackRestore(this.stackTop);
    this.fileSystem.reset(channel);
  }

  /** Run the Python source `code`, and return 0, or -1 if it raised an exception. */
  runCode(code) {
    return this.module._PyRun_SimpleString(this.module.stringToNewUTF8(code));
  }
}
