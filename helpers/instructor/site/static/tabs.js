// Locks and messages between the browser tabs that share this site's storage.

const SITE_PATH = new URL("..", import.meta.url).pathname;
const STORAGE_LOCK = `${SITE_PATH} storage`;
const UNSAVED_PREFIX = `${SITE_PATH} unsaved `;
const TAB_PREFIX = `${UNSAVED_PREFIX}${Math.random()} `;
const STORAGE_TIMEOUT_MS = 10_000;
const FLUSH_TIMEOUT_MS = 3_000;

/** Any message makes the other tabs save and merge. One with `conflict` is also shown there. */
export const channel = new BroadcastChannel(SITE_PATH);

let lastAction = Promise.resolve();

/** Run `action` under the storage lock. Plain HTTP has no Web Locks, so there it is per tab. */
export function withStorageLock(action) {
  if (!navigator.locks) return (lastAction = lastAction.then(action, action));
  const signal = AbortSignal.timeout(STORAGE_TIMEOUT_MS);
  return navigator.locks.request(STORAGE_LOCK, { signal }, action).catch((error) => {
    throw error === signal.reason ? new Error("another tab is not responding.") : error;
  });
}

/** Show other tabs that `path` has unsaved edits here, until the returned function is called. */
export function acquireUnsavedLock(path) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  navigator.locks?.request(TAB_PREFIX + path, { mode: "shared" }, () => released);
  return release;
}

/** Ask the other tabs to save. Return the paths that stay unsaved, or null if that is unknown. */
export async function flushOtherTabs() {
  channel.postMessage({});
  if (!navigator.locks) return null;
  const { held } = await navigator.locks.query();
  const signal = AbortSignal.timeout(FLUSH_TIMEOUT_MS);
  const unsavedPaths = new Set();
  const waitForRelease = async ({ name }) => {
    if (!name.startsWith(UNSAVED_PREFIX) || name.startsWith(TAB_PREFIX)) return;
    const path = name.slice(name.indexOf(" ", UNSAVED_PREFIX.length) + 1);
    await navigator.locks.request(name, { signal }, () => {}).catch(() => unsavedPaths.add(path));
  };
  await Promise.all(held.map(waitForRelease));
  return [...unsavedPaths];
}
