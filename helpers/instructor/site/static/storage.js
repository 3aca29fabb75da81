// Read and write the student's files in the browser's storage, and fetch the published files.

import { strFromU8, strToU8 } from "./fflate.js";

export const BACKUP_DIRECTORY = "old";
const SITE_URL = new URL("../", import.meta.url);

/** A byte-oriented wrapper of `contents`, JupyterLab's contents manager. */
export class Storage {
  constructor(contents) {
    this.contents = contents;
    this.listings = new Map(); // the published entries, keyed by directory
  }

  async *listFiles(directory = "") {
    for (const entry of (await this.contents.get(directory, { content: true })).content) {
      if (entry.name.startsWith(".")) continue;
      if (entry.type === "directory") yield* this.listFiles(entry.path);
      else yield entry;
    }
  }

  getEntry(path) {
    return this.contents.get(path, { content: false }).catch(() => null);
  }

  async getPublishedEntry(path) {
    const directory = path.slice(0, path.lastIndexOf("/") + 1);
    if (!this.listings.has(directory)) this.listings.set(directory, fetchListing(directory));
    return (await this.listings.get(directory)).find((entry) => entry.path === path);
  }

  async isUnmodified({ path, last_modified }) {
    return (await this.getPublishedEntry(path))?.last_modified === last_modified;
  }

  /** Return the published bytes of `path`, or null if the site does not publish it. */
  async fetchPublishedFile(path) {
    const url = new URL(`files/${encodePath(path)}`, SITE_URL);
    const response = await fetch(url, { cache: "reload" });
    return response.ok ? new Uint8Array(await response.arrayBuffer()) : null;
  }

  async readFile(path) {
    const { format, content } = await this.contents.get(path, { content: true });
    if (format === "base64") return strToU8(atob(content), true);
    return strToU8(format === "json" ? JSON.stringify(content, null, 1) : content);
  }

  async writeFile(path, bytes) {
    const parts = path.split("/");
    for (let depth = 1; depth < parts.length; depth++) {
      const directory = parts.slice(0, depth).join("/");
      if (!(await this.getEntry(directory))) {
        await this.contents.save(directory, { type: "directory", format: "json" });
      }
    }
    const model = isNotebook(path) && parseNotebook(bytes)
      ? { type: "notebook", format: "json", content: JSON.parse(strFromU8(bytes)) }
      : { type: "file", format: "base64", content: btoa(strFromU8(bytes, true)) };
    await this.contents.save(path, model);
  }

  /** Write `bytes` to an unused path in old/, unless they are there already. Return that path. */
  async writeBackup(path, bytes) {
    const name = path.split("/").pop();
    for (let index = 1; ; index++) {
      const backupPath = `${BACKUP_DIRECTORY}/${name.replace(/(\.[^.]*)?$/, `-${index}$1`)}`;
      if (!(await this.getEntry(backupPath))) await this.writeFile(backupPath, bytes);
      else if (!hasSameContent(path, await this.readFile(backupPath), bytes)) continue;
      return backupPath;
    }
  }
}

async function fetchListing(directory) {
  try {
    const url = new URL(`api/contents/${encodePath(directory)}all.json`, SITE_URL);
    const response = await fetch(url);
    return (await response.json()).content;
  } catch {
    return []; // the student made this directory, or is offline: all of it counts as work
  }
}

/** Return the normalized cells of the notebook in `bytes`, or null if it is damaged. */
export function parseNotebook(bytes) {
  try {
    return normalizeCells(JSON.parse(strFromU8(bytes)));
  } catch {
    return null;
  }
}

/** Return the cells of `notebook`, each with an id and a string source; null if it is invalid. */
export function normalizeCells(notebook) {
  const { cells, metadata } = notebook ?? {};
  if (!metadata || !Array.isArray(cells) || !cells.every((cell) => cell?.cell_type)) return null;
  return cells.map((cell, index) => {
    return { id: `cell-${index}`, ...cell, source: [cell.source].flat().join("") };
  });
}

/** Return whether `first` and `second`, versions of `path`, are equal apart from cell outputs. */
export function hasSameContent(path, first, second) {
  const notebooks = isNotebook(path) && [first, second].map(parseNotebook);
  if (notebooks && notebooks.every(Boolean)) {
    return serializeInputs(notebooks[0]) === serializeInputs(notebooks[1]);
  }
  return first.length === second.length && first.every((byte, index) => byte === second[index]);
}

export const serializeInput = (cell) => cell && `${cell.cell_type} ${cell.source}`;
export const serializeInputs = (cells) => JSON.stringify(cells.map(serializeInput));
export const isNotebook = (path) => path.toLowerCase().endsWith(".ipynb");
const encodePath = (path) => path.split("/").map(encodeURIComponent).join("/");
