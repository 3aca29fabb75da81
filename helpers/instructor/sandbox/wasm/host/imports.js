// WebAssembly can reach nothing but the functions that it imports, so this list is the sandbox.
// Pyodide's bridge to JavaScript is not on it: a student's code cannot run any.

import process from "node:process";

// These work only on Python's memory, and on the in-memory files of file_system.js.
const ALLOWED_IMPORTS = `
  fd_read fd_pread fd_write fd_pwrite fd_seek fd_sync fd_close fd_fdstat_get
  __syscall_openat __syscall_fcntl64 __syscall_dup __syscall_dup3 __syscall_ftruncate64
  __syscall_stat64 __syscall_lstat64 __syscall_fstat64 __syscall_newfstatat __syscall_faccessat
  __syscall_getdents64 __syscall_getcwd __syscall_chdir __syscall_mkdirat __syscall_rmdir
  __syscall_unlinkat __syscall_renameat __syscall_readlinkat __syscall_utimensat
  __syscall_chmod __syscall_fchmod __syscall_fchown32 __syscall_fdatasync
  _mmap_js _munmap_js emscripten_resize_heap emscripten_get_heap_max
  environ_get environ_sizes_get _emscripten_get_progname random_get
  clock_res_get emscripten_get_now emscripten_date_now
  _tzset_js _gmtime_js _localtime_js _mktime_js _timegm_js
`.trim().split(/\s+/);

// These are allowed only until NumPy is loaded, which is before any student's code runs.
const LINKER_IMPORTS = ["_dlopen_js", "_dlsym_js"];

// These imports have no effect, and return a fixed value.
const [PERMISSION_ERROR, NOT_A_TTY_ERROR, UNKNOWN_HOST_ERROR, NOBODY_ID] = [-63, -59, -2, 65534];
const STUB_RESULTS = {
  _dlopen_js: 0,
  _dlsym_js: 0,
  _try_fcntl64: 0,
  ffi_closure_alloc_js: 1, // ctypes allocates a closure on import
  ffi_closure_free_js: 0,
  _maybe_poll_async: null,
  _maybe_connect_async: null,
  _emscripten_system: PERMISSION_ERROR,
  _Py_emscripten_runtime: 0,
  __syscall_ioctl: NOT_A_TTY_ERROR,
  __syscall_getuid32_js: NOBODY_ID,
  __syscall_umask_js: 0,
  __hiwire_deduplicate_new: null,
  getaddrinfo: UNKNOWN_HOST_ERROR,
};
const CPU_CLOCK_IDS = [2, 3]; // of the process, and of the thread

function readClockMilliseconds(clockId) {
  // Count from the Unix epoch, so that a time stored in the snapshot is in the past.
  if (!CPU_CLOCK_IDS.includes(clockId)) return performance.timeOrigin + performance.now();
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function createStub(name) {
  if (name in STUB_RESULTS) return () => STUB_RESULTS[name];
  if (name.startsWith("__syscall_")) return () => PERMISSION_ERROR;
  return () => {
    throw new Error(`${name} may not be called`); // this ends the run
  };
}

/** Replace each function in `imports` that is not allowed. `python` is the Emscripten module. */
export function restrictImports(imports, python) {
  function createReplacement(name, original) {
    if (name === "clock_time_get") {
      return (clockId, _precision, result) => {
        python.HEAP64[result >>> 3] = BigInt(Math.round(readClockMilliseconds(clockId) * 1e6));
        return 0;
      };
    }
    const stub = createStub(name);
    if (!LINKER_IMPORTS.includes(name)) return stub;
    return (...args) => (python.mayLink ? original : stub)(...args);
  }

  // Pyodide's loader would add these two.
  imports.Jsv_GetError_import = imports.JsvError_Check = () => {};
  for (const [name, original] of Object.entries(imports)) {
    if (!ALLOWED_IMPORTS.includes(name)) {
      imports[name] = Object.assign(createReplacement(name, original), { sig: original.sig });
    }
  }
}
