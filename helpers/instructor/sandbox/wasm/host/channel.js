// Frame standard input and output as chunks, so that one run's bytes never reach the next.
// A chunk is its size in four bytes, then its data. An empty chunk ends a run. See channel.py.

import { recordHeartbeat } from "./watchdog.js";

const EMPTY_CHUNK = new Uint8Array();

function readExactly(size) {
  const data = new Uint8Array(size);
  for (let offset = 0; offset < size;) {
    const byteCount = Deno.stdin.readSync(data.subarray(offset));
    if (byteCount === null) Deno.exit(); // the grader has exited
    offset += byteCount;
  }
  return data;
}

function writeAll(data) {
  while (data.length) data = data.subarray(Deno.stdout.writeSync(data));
}

/** Return the data of the next chunk on standard input. */
export function receiveChunk() {
  return readExactly(new DataView(readExactly(4).buffer).getUint32(0));
}

/** Write `data` to standard output as one chunk. */
export function sendChunk(data) {
  const header = new DataView(new ArrayBuffer(4));
  header.setUint32(0, data.length);
  writeAll(new Uint8Array(header.buffer));
  writeAll(data);
  recordHeartbeat();
}

/** The device through which Python communicates with the grader during one run. */
export class RunChannel {
  unreadBytes = EMPTY_CHUNK;
  hasEnded = false;

  /** Copy input into `buffer`, and return the byte count. Throw if the run has ended. */
  read(buffer) {
    if (!this.unreadBytes.length && !this.hasEnded) this.receiveNextChunk();
    if (this.hasEnded) throw new Error("the grader has ended the run");
    const bytes = this.unreadBytes.subarray(0, buffer.length);
    buffer.set(bytes);
    this.unreadBytes = this.unreadBytes.subarray(bytes.length);
    return bytes.length;
  }

  /** Write `data` unless it is empty, which would end the run, and return its size. */
  write(data) {
    if (data.length) sendChunk(data);
    return data.length;
  }

  receiveNextChunk() {
    this.unreadBytes = receiveChunk();
    this.hasEnded = !this.unreadBytes.length;
  }

  /** End the run, and discard input until the grader ends it too. */
  close() {
    sendChunk(EMPTY_CHUNK);
    while (!this.hasEnded) this.receiveNextChunk();
  }
}
