// Archive, restore and reset a student's files in the browser's storage.
// No operation loses work: a file is copied to old/ before it is replaced.

import { strToU8, unzipSync, zipSync } from "./fflate.js";
import { isAnswerCell, isStub, isUnassignedLesson } from "./lessons.js";
import {
  BACKUP_DIRECTORY,
  hasSameContent,
  isNotebook,
  parseNotebook,
  serializeInput,
} from "./storage.js";
import { channel, flushOtherTabs, withStorageLock } from "./tabs.js";

const MAX_UPLOAD_BYTES = 400e6;

export class Workspace {
  constructor(storage, documents) {
    Object.assign(this, { storage, documents });
  }

  /**
   * Return the `archive` that `logreg grade` takes: every notebook, and the student's other files.
   * It lacks the edits that other tabs have in `unsavedPaths`, which is null if they are unknown.
   */
  async createArchive() {
    const unsavedPaths = await flushOtherTabs();
    const isSaved = await this.documents.saveAll().then(() => true, () => false);
    const files = {};
    for await (const entry of this.storage.listFiles()) {
      if (entry.type === "notebook" || !(await this.storage.isUnmodified(entry))) {
        files[entry.path] = await this.storage.readFile(entry.path);
      }
    }
    for (const { context, model } of isSaved ? [] : this.documents.listDocuments()) {
      if (!model.dirty) continue;
      const { path } = context;
      if (files[path]) files[`${BACKUP_DIRECTORY}/last-saved/${path}`] = files[path];
      files[path] = strToU8(model.toString());
    }
    return { archive: zipSync(files), unsavedPaths };
  }

  /**
   * Restore the files in `upload`. `selectPaths(paths)` receives those that would replace
   * work, and returns the ones to replace, or null to cancel; this then returns null too.
   */
  async restoreUpload(upload, selectPaths) {
    const files = await readUpload(upload);
    const conflictingPaths = [];
    await this.saveAllTabs();
    for (const [path, bytes] of files) {
      if ((await this.classifyFile(path, bytes)) === "conflicting") conflictingPaths.push(path);
    }
    const selectedPaths = conflictingPaths.length ? await selectPaths(conflictingPaths) : [];
    if (!selectedPaths) return null;
    const result = {
      restoredPaths: [], keptPaths: [], backupPaths: [], divertedPaths: [], unassignedPaths: [],
    };
    await this.modifyStorage(async () => {
      // Classified again, as another tab may have saved while the dialog was open.
      for (const [path, bytes] of files) {
        const status = await this.classifyFile(path, bytes);
        const isSelected = status === "conflicting" && selectedPaths.includes(path);
        if (isSelected) result.backupPaths.push(await this.backUpFile(path));
        if (isSelected || status === "new") {
          await this.storage.writeFile(path, bytes);
          result.restoredPaths.push(path);
        } else if (status === "unanswered" || status === "backup") {
          result.divertedPaths.push(await this.storage.writeBackup(path, bytes));
        } else if (status === "unassigned") {
          result.unassignedPaths.push(path);
        } else if (status !== "identical") {
          result.keptPaths.push(path);
        }
      }
    });
    return result;
  }

  /**
   * Compare uploaded `bytes` with the file at `path`:
   * - "unassigned": the upload is a lesson of another assignment, and `path` does not exist
   * - "new": there is no work at `path`
   * - "identical": restoring would add nothing
   * - "untouched": the upload is as published, and `path` has work
   * - "unanswered": the upload has other changes, or is an earlier edition; only `path` has answers
   * - "backup": `path` is another file in old/
   * - "conflicting": both have work
   */
  async classifyFile(path, bytes) {
    if (!(await this.storage.getEntry(path))) {
      return isNotebook(path) && isUnassignedLesson(path, parseCells(bytes)) ? "unassigned" : "new";
    }
    const current = await this.storage.readFile(path);
    if (hasSameContent(path, current, bytes)) return "identical";
    if (path.startsWith(`${BACKUP_DIRECTORY}/`)) return "backup";
    const published = await this.storage.fetchPublishedFile(path);
    const hasWork = !isUntouched(path, current, published);
    if (isUntouched(path, bytes, published)) return hasWork ? "untouched" : "identical";
    if (!hasWork) return "new";
    const losesAnswers = isUnanswered(bytes, published) && !isUnanswered(current, published);
    return losesAnswers ? "unanswered" : "conflicting";
  }

  /** Replace the notebook at `path` with the published one, and return the backup's path. */
  async resetNotebook(path) {
    const published = await this.storage.fetchPublishedFile(path);
    if (!published) throw new Error(`${path} is not one of the course's own notebooks.`);
    let backupPath;
    await this.modifyStorage(async () => {
      backupPath = await this.backUpFile(path);
      await this.storage.writeFile(path, published);
    });
    return backupPath;
  }

  async backUpFile(path) {
    return this.storage.writeBackup(path, await this.storage.readFile(path));
  }

  async saveAllTabs() {
    await flushOtherTabs();
    await this.documents.saveAll();
  }

  /** Run `writeFiles` on saved work. Then every tab merges the result into its open documents. */
  async modifyStorage(writeFiles) {
    await this.saveAllTabs();
    await withStorageLock(writeFiles);
    channel.postMessage({});
    await this.documents.synchronize();
  }
}

const parseCells = (bytes) => (bytes && parseNotebook(bytes)) ?? [];

/**
 * Return whether `bytes` has no edits relative to `published`, which may be null.
 * Outputs, empty cells and deleted cells do not count as edits.
 */
function isUntouched(path, bytes, published) {
  const cells = isNotebook(path) && parseNotebook(bytes);
  if (!cells) return published !== null && hasSameContent(path, bytes, published);
  return !findEditedCells(cells, published).length;
}

/** Return whether `bytes` is a notebook with answer cells that all still contain their stubs. */
function isUnanswered(bytes, published) {
  const answers = parseCells(bytes).filter(isAnswerCell);
  return answers.length > 0 && findEditedCells(answers, published).every(isStub);
}

function findEditedCells(cells, published) {
  const publishedInputs = new Set(parseCells(published).map(serializeInput));
  return cells.filter((cell) => cell.source.trim() && !publishedInputs.has(serializeInput(cell)));
}

/** Validate `upload`, a ZIP or a single notebook, and return its `[path, bytes]` pairs. */
async function readUpload(upload) {
  if (upload.size > MAX_UPLOAD_BYTES) throw new Error(`${upload.name} is too large.`);
  const bytes = new Uint8Array(await upload.arrayBuffer());
  const files = isNotebook(upload.name)
    ? [[upload.name, bytes]]
    : extractArchive(upload.name, bytes);
  const notebooks = files.filter(([path]) => isNotebook(path));
  if (!notebooks.length) throw new Error(`${upload.name} holds no notebook.`);
  for (const [path, content] of notebooks) {
    if (!parseNotebook(content)) throw new Error(`${path} is damaged.`);
  }
  return stripCommonDirectory(files);
}

function extractArchive(name, bytes) {
  const isVisiblePath = (path) =>
    path.split(/[/\\]/).every((part) => !/^(\.|__MACOSX$|$)/.test(part));
  let totalBytes = 0;
  const filter = (file) =>
    isVisiblePath(file.name) && (totalBytes += file.originalSize) <= MAX_UPLOAD_BYTES;
  let files;
  try {
    files = unzipSync(bytes, { filter });
  } catch {
    throw new Error(`${name} is not a ZIP, or is damaged.`);
  }
  if (totalBytes > MAX_UPLOAD_BYTES) throw new Error(`${name} is too large.`);
  return Object.entries(files).map(([path, content]) => [path.replaceAll("\\", "/"), content]);
}

/** Strip the directory that all `files` share. Safari unzips downloads, and rezipping adds one. */
function stripCommonDirectory(files) {
  const prefix = `${files[0][0].split("/")[0]}/`;
  if (!files.every(([path]) => path.startsWith(prefix))) return files;
  return stripCommonDirectory(files.map(([path, bytes]) => [path.slice(prefix.length), bytes]));
}
