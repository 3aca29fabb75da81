// Deno has no permission at all, so even Python itself arrives on standard input.

import { RunChannel, receiveChunk, sendChunk } from "./channel.js";
import { PythonInstance } from "./python.js";
import { startWatchdog } from "./watchdog.js";

const PERMISSIONS = ["read", "write", "net", "env", "sys", "run", "ffi"];
for (const name of PERMISSIONS) {
  if (Deno.permissions.querySync({ name }).state === "granted") {
    throw new Error(`Deno must not have the "${name}" permission.`);
  }
}

const EXIT_ERROR_PATTERN = /^(proc_exit|exit|_abort_js) may not be called/;
const DENIED_REPLY = new TextEncoder().encode("\0\0\0\x06denied"); // its length, then its status

const receiveText = () => new TextDecoder().decode(receiveChunk());
const wasmModule = new WebAssembly.Module(receiveChunk());
const files = new Map(JSON.parse(receiveText()).map((path) => [path, receiveChunk()]));

/** Warm up a new Python, and write the snapshot of its memory to standard output. */
async function warmUp() {
  const python = await PythonInstance.create(wasmModule, files);
  const stderr = { write: (data) => Deno.stderr.writeSync(data) };
  sendChunk(python.createSnapshot("import guest.bootstrap", stderr));
}

/** Execute runs until standard input closes. A step may take `cpuTimeout` CPU seconds. */
async function serve(cpuTimeout) {
  const snapshot = receiveChunk();
  let python = await PythonInstance.create(wasmModule, files);
  await startWatchdog(Number(cpuTimeout));
  sendChunk(new TextEncoder().encode("ready"));
  while (true) {
    const { code, isNewSubmission } = JSON.parse(receiveText());
    if (isNewSubmission) {
      // A new instance does not even reveal the memory size of the previous submission.
      python = null;
      gc();
      python = await PythonInstance.create(wasmModule, files);
    }
    const channel = new RunChannel();
    python.restoreSnapshot(snapshot, channel);
    try {
      python.runCode(code);
    } catch (error) {
      // Python exited, or attempted an operation that this sandbox denies.
      if (!EXIT_ERROR_PATTERN.test(error?.message)) channel.write(DENIED_REPLY);
    }
    channel.close();
  }
}

const [task, ...taskArguments] = Deno.args;
await { warmUp, serve }[task](...taskArguments);
Deno.exit();
