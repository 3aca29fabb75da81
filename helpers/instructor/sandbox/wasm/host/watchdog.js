// Kill this process if Python uses too much CPU time without writing to the grader. That stops
// code that cannot be interrupted, even if the grader itself has been killed.

const heartbeats = new Int32Array(new SharedArrayBuffer(4));

/** Restart the CPU timeout. */
export function recordHeartbeat() {
  Atomics.add(heartbeats, 0, 1);
}

/** Start a worker that kills the process after `cpuTimeout` CPU seconds without a heartbeat. */
export async function startWatchdog(cpuTimeout) {
  // Pass the source as a blob, since Deno has no permission to read a file.
  const script = URL.createObjectURL(new Blob([`onmessage = ${monitorCpuTime}`]));
  const worker = new Worker(script, { type: "module" });
  worker.postMessage({ heartbeats, cpuTimeout });
  await new Promise((resolve) => (worker.onmessage = resolve));
}

/** Poll `heartbeats` and enforce `cpuTimeout`. This runs in the worker thread. */
async function monitorCpuTime({ data: { heartbeats, cpuTimeout } }) {
  const { default: process } = await import("node:process");
  let [lastHeartbeat, lastCpuTime] = [undefined, 0];
  setInterval(() => {
    const { user, system } = process.cpuUsage();
    const [heartbeat, cpuTime] = [Atomics.load(heartbeats, 0), (user + system) / 1e6];
    if (heartbeat !== lastHeartbeat) [lastHeartbeat, lastCpuTime] = [heartbeat, cpuTime];
    if (cpuTime - lastCpuTime > cpuTimeout) {
      console.error("CPU time limit exceeded");
      process.kill(process.pid, "SIGKILL");
    }
  }, 500);
  postMessage("ready");
}
