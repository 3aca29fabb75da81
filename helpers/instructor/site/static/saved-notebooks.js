// Read the saved notebooks directly from JupyterLite's IndexedDB, so that the index page need not
// load JupyterLite. Nothing is written here.

import { BACKUP_DIRECTORY, isNotebook, normalizeCells } from "./storage.js";

const DATABASE_NAME = `JupyterLite Storage - ${new URL("..", import.meta.url).pathname}`;
const STORE_NAME = "files";

const cachedEntries = new Map(); // promises of JupyterLite's records, keyed by path

function waitForResult(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * Return the `path` and `cells` of each valid notebook outside old/, the last saved one first.
 * If `changedPath` is given, no other file has changed since the last call.
 */
export async function readSavedNotebooks(changedPath) {
  if (changedPath) cachedEntries.delete(changedPath);
  else cachedEntries.clear();
  // Opening a database that does not exist would create it.
  if (!(await indexedDB.databases()).some(({ name }) => name === DATABASE_NAME)) return [];
  const database = await waitForResult(indexedDB.open(DATABASE_NAME));
  try {
    if (!database.objectStoreNames.contains(STORE_NAME)) return [];
    const store = database.transaction(STORE_NAME).objectStore(STORE_NAME);
    const paths = (await waitForResult(store.getAllKeys())).filter(
      (path) => isNotebook(path) && !path.startsWith(`${BACKUP_DIRECTORY}/`),
    );
    const readEntry = async (path) => {
      if (!cachedEntries.has(path)) cachedEntries.set(path, waitForResult(store.get(path)));
      return { ...(await cachedEntries.get(path)), path };
    };
    return (await Promise.all(paths.map(readEntry)))
      .sort((first, second) => Date.parse(second.last_modified) - Date.parse(first.last_modified))
      .map(({ path, content }) => ({ path, cells: normalizeCells(content) }))
      .filter(({ cells }) => cells);
  } finally {
    database.close(); // an open connection would block JupyterLite's schema upgrades
  }
}
