// The documents that are open in this tab. Every save first merges what another tab has stored,
// so JupyterLab's "File Changed" dialog, in which each choice discards a version, never opens.

import { NOTEBOOK_FORMAT, TEXT_FORMAT } from "./merge.js";
import { acquireUnsavedLock, channel, withStorageLock } from "./tabs.js";

export class OpenDocuments {
  /** Track the documents in `shell`. `listener` has `onSave()` and `onConflict(conflict)`. */
  constructor(shell, storage, listener) {
    Object.assign(this, { shell, storage, listener });
    this.documentsByContext = new WeakMap();
    shell.currentChanged.connect(() => this.listDocuments());
    this.listDocuments();
  }

  /** Return the loaded notebooks and text files, and take over the saving of any new ones. */
  listDocuments() {
    const contexts = new Set([...this.shell.widgets("main")].map((widget) => widget.context));
    const documents = [...contexts].filter(Boolean).map((context) => {
      if (!this.documentsByContext.has(context)) {
        const document = new OpenDocument(context, this.storage, this.listener);
        this.documentsByContext.set(context, document);
      }
      return this.documentsByContext.get(context);
    });
    return documents.filter((document) => document.format);
  }

  /** Call `action` on every document, even if it fails on one. Then throw the first error. */
  async forEachDocument(action) {
    const results = await Promise.allSettled(this.listDocuments().map(action));
    const failure = results.find((result) => result.status === "rejected");
    if (failure) throw failure.reason;
  }

  saveAll() {
    return this.forEachDocument(({ context }) => context.model.dirty && context.save());
  }

  autosave() {
    return this.forEachDocument((document) => document.needsAutosave() && document.context.save());
  }

  async synchronize() {
    await this.autosave();
    await this.forEachDocument((document) => withStorageLock(() => document.mergeStoredFile()));
  }
}

class OpenDocument {
  constructor(context, storage, listener) {
    Object.assign(this, { context, storage, listener, model: context.model });
    const mayBeEdited = context.isReady && this.model.dirty;
    context.ready.then(() => {
      if (context.isDisposed || context.contentsModel.format === "base64") return;
      this.format = this.model.cells ? NOTEBOOK_FORMAT : TEXT_FORMAT;
      // With an empty base, every difference is a conflict, and both versions are kept.
      this.setBase(mayBeEdited ? this.format.emptyContent : this.getContent());
      this.interceptContext();
    });
  }

  interceptContext() {
    const { context } = this;
    const [save, revert] = [context.save.bind(context), context.revert.bind(context)];
    context.save = () => withStorageLock(() => this.mergeAndSave(save));
    context.revert = () =>
      withStorageLock(async () => {
        await revert();
        this.setBase(this.getContent());
      });
    this.model.contentChanged.connect(() => {
      this.releaseUnsavedLock ??= acquireUnsavedLock(context.path);
    });
    context.disposed.connect(() => this.releaseUnsavedLock?.());
  }

  getContent() {
    return this.format.getContent(this.model);
  }

  hasSameInputs(content) {
    return this.format.serializeInputs(this.getContent()) === this.format.serializeInputs(content);
  }

  setBase(content, lastModified = this.context.contentsModel.last_modified) {
    Object.assign(this, { base: content, lastModified });
    this.releaseLockIfSaved();
  }

  releaseLockIfSaved() {
    if (!this.hasSameInputs(this.base)) return;
    this.releaseUnsavedLock?.();
    this.releaseUnsavedLock = null;
  }

  /**
   * Return whether the document should be saved now.
   * Outputs wait until their cell has ended, because each save makes a running `helpers.earlier`
   * read the notebooks again. A failed save opens a dialog, so it is retried only after an edit.
   */
  needsAutosave() {
    if (!this.model.dirty) return false;
    if (this.failedContent && this.hasSameInputs(this.failedContent)) return false;
    const isBusy = this.context.sessionContext.session?.kernel?.status === "busy";
    return !(isBusy && this.hasSameInputs(this.base));
  }

  /** Merge the stored file, then call `save`. The caller must hold the storage lock. */
  async mergeAndSave(save) {
    await this.mergeStoredFile();
    if (this.context.isDisposed) return;
    // `save` reads the model in a microtask, so no keystroke can intervene.
    const content = this.getContent();
    this.context.lastModifiedCheckMargin = Infinity;
    this.failedContent = content;
    await save();
    this.failedContent = null;
    channel.postMessage({});
    if (!this.context.isDisposed) this.setBase(content);
    this.listener.onSave();
  }

  /**
   * Merge the stored file into the model, or copy it to old/ on a conflict.
   * The caller must hold the storage lock.
   */
  async mergeStoredFile() {
    const { path } = this.context;
    const entry = await this.storage.getEntry(path);
    const isModified = entry && entry.last_modified !== this.lastModified;
    // Where the stored file was deleted, `entry` is the published one. That is not an edit.
    const isEdited = isModified && !(await this.storage.isUnmodified(entry));
    const bytes = isEdited && (await this.storage.readFile(path));
    if (this.context.isDisposed) return;
    if (!bytes) return this.releaseLockIfSaved();
    const stored = this.format.parseContent(bytes);
    const wasDirty = this.model.dirty;
    const isMerged = stored !== null && this.format.mergeContent(this.model, this.base, stored);
    this.model.dirty = wasDirty || !isMerged;
    if (!isMerged) {
      const conflict = { path, backupPath: await this.storage.writeBackup(path, bytes) };
      this.listener.onConflict(conflict);
      channel.postMessage({ conflict });
    }
    // A clean model equals `stored`, and is in the normal form that later merges compare with.
    const base = this.model.dirty ? (stored ?? this.format.emptyContent) : this.getContent();
    this.setBase(base, entry.last_modified);
  }
}
