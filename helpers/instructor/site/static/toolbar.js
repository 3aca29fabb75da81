// The toolbar above JupyterLab. It shows the storage status, and downloads and restores work.

import { OpenDocuments } from "./documents.js";
import outline from "./outline.js";
import { selectPathsToReplace } from "./restore-dialog.js";
import { Storage } from "./storage.js";
import { channel } from "./tabs.js";
import { installProgress } from "./toolbar-progress.js";
import { Workspace } from "./workspace.js";

const IS_APPLE_BROWSER = navigator.vendor.startsWith("Apple");
const STORAGE_NOTICE = IS_APPLE_BROWSER
  ? "Your work is saved only in this browser, which clears it after a week away. Download it."
  : "Your work is saved only in this browser, which may clear it. Download it often.";
const FILE_ACCESS_WARNING =
  "Python cannot see your saved notebooks here, so later lessons cannot use your functions. " +
  "Open this site at an https:// address, in a window that is not private.";
const SAVE_WARNING = "Your latest changes are not saved. Use Download my work to keep them.";
const RESTART_NOTICE =
  "Python was restarted, as a browser has no other way to stop a cell. Your notebook is saved. " +
  "Mend the cell, then run the cells from the top.";
const INTERRUPT_GRACE_PERIOD_MS = 1000;
const AUTOSAVE_INTERVAL_MS = 1000;
const IS_NARROW_SCREEN = matchMedia("(max-width: 760px)").matches; // JupyterLab's breakpoint
const HAS_LESSON_URL = new URLSearchParams(location.search).has("path");

const toolbar = document.createElement("div");
toolbar.id = "course-toolbar";
toolbar.innerHTML = `
  <a href="../../index.html">All lessons</a>
  <span class="progress"></span>
  <span role="status"></span>
  <button name="download" disabled>Download my work</button>
  <button name="restore" disabled title="Bring back a downloaded ZIP">Restore</button>
  <button name="reset" disabled title="Your copy is kept in old/">Start this lesson afresh</button>
  <input type="file" accept=".zip,.ipynb" hidden>`;

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

function showStatus(text, isWarning = false) {
  toolbar.querySelector("[role=status]").textContent = text;
  toolbar.classList.toggle("warning", isWarning);
}

function showSaveError(error) {
  showStatus(`${SAVE_WARNING} (${error.message})`, true);
}

function clearSaveError() {
  if (toolbar.textContent.includes(SAVE_WARNING)) showStatus(STORAGE_NOTICE);
}

function showConflict({ path, backupPath }) {
  const text = `Two tabs changed ${path} at once. Both versions are kept, one as ${backupPath}.`;
  showStatus(text, true);
}

/** Run `action`, and show the message or `{ warning }` that it returns, or its error. */
async function runAction(action) {
  try {
    const result = (await action()) ?? STORAGE_NOTICE;
    showStatus(result.warning ?? result, Boolean(result.warning));
  } catch (error) {
    showStatus(`That did not work: ${error.message}`, true);
  }
}

async function downloadArchive(workspace) {
  const time = new Date().toLocaleTimeString();
  const { archive, unsavedPaths } = await workspace.createArchive();
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([archive], { type: "application/zip" }));
  const name = (link.download = outline.archiveName);
  link.click();
  if (!unsavedPaths) return `${name} has this tab's work, and what other tabs have saved.`;
  if (unsavedPaths.length) {
    const missingEdits = `another tab's latest changes to ${unsavedPaths.join(", ")}`;
    return { warning: `${name} lacks ${missingEdits}. Download again from that tab.` };
  }
  return `All your work up to ${time} is in ${name}. Keep that download, or hand it in.`;
}

async function restoreUpload(workspace, upload) {
  const selectPaths = (paths) => selectPathsToReplace(upload.name, paths);
  const result = await workspace.restoreUpload(upload, selectPaths);
  if (!result) return "Nothing was restored.";
  const { restoredPaths, keptPaths, backupPaths, divertedPaths, unassignedPaths } = result;
  const formatPaths = (paths) => (paths.length === 1 ? paths[0] : `${paths.length} files`);
  const messages = [
    restoredPaths.length && `Restored ${formatPaths(restoredPaths)}.`,
    backupPaths.length && "What was here before is in the folder old.",
    keptPaths.length && `Kept your current work in ${formatPaths(keptPaths)}.`,
    divertedPaths.length && `Added ${formatPaths(divertedPaths)} to the folder old instead.`,
    unassignedPaths.length &&
      `Left out what is not part of this homework: ${unassignedPaths.join(", ")}.`,
  ];
  return messages.filter(Boolean).join(" ") || `Everything in ${upload.name} is here already.`;
}

async function resetNotebook(app, workspace) {
  const { context, sessionContext } = app.shell.currentWidget ?? {};
  if (!context) throw new Error("open a lesson first.");
  if (!confirm(`Start ${context.path} afresh? Your copy will be kept in the folder old.`)) return;
  const backupPath = await workspace.resetNotebook(context.path);
  await sessionContext?.restartKernel(); // discard the previous function definitions
  return `This lesson is fresh. Your copy is ${backupPath}.`;
}

/** Make the stop button restart the kernel: interrupts need headers that static hosts omit. */
function restartKernelOnInterrupt(app, documents) {
  app.commands.commandExecuted.connect(async (_, { id }) => {
    const session = app.shell.currentWidget?.sessionContext;
    if (!id.endsWith(":interrupt-kernel") || !session) return;
    await sleep(INTERRUPT_GRACE_PERIOD_MS); // the cell may still finish
    if (session.session?.kernel?.status !== "busy") return;
    await runAction(async () => {
      await session.restartKernel();
      await documents.saveAll();
      return RESTART_NOTICE;
    });
  });
}

/** Reload once if a hard reload bypassed the service worker, which Python needs to read files. */
async function ensureServiceWorker() {
  if (!navigator.serviceWorker) return showStatus(FILE_ACCESS_WARNING, true);
  const registration = await navigator.serviceWorker.getRegistration();
  const hasSiteScope = registration?.scope === new URL("..", import.meta.url).href;
  const isActive = registration?.active?.state === "activated";
  if (hasSiteScope && isActive && !navigator.serviceWorker.controller) {
    if (sessionStorage.getItem("has reloaded")) return showStatus(FILE_ACCESS_WARNING, true);
    sessionStorage.setItem("has reloaded", "yes");
    location.reload();
  } else {
    sessionStorage.removeItem("has reloaded");
  }
}

/** Put the open lesson's path in the URL, so that a reload reopens it. JupyterLite removes it. */
function updateLessonUrl(app) {
  const path = app.shell.currentWidget?.context?.path;
  if (path && new URLSearchParams(location.search).get("path") !== path) {
    history.replaceState(history.state, "", `?path=${encodeURIComponent(path)}`);
  }
}

/** Compile Pyodide's WebAssembly and keep a reference, so that new kernels reuse the result. */
function precompileWasm() {
  const { python } = document.querySelector("script[data-python]").dataset;
  window.compiledPython = WebAssembly.compileStreaming(fetch(python)).catch(() => null);
}

/** Close the file browser of `app`, which JupyterLite opens to reveal the lesson in the URL. */
function collapseFileBrowser(app) {
  async function handleCommand(_, { id, result }) {
    if (id === "filebrowser:activate") app.shell.collapseLeft();
    if (id !== "docmanager:show-in-file-browser") return;
    await result; // it activates the file browser again before it ends
    app.commands.commandExecuted.disconnect(handleCommand);
  }
  app.commands.commandExecuted.connect(handleCommand);
  app.shell.collapseLeft();
}

function updateToolbarHeight() {
  const height = `${toolbar.offsetHeight}px`;
  document.documentElement.style.setProperty("--course-toolbar-height", height);
  dispatchEvent(new Event("resize"));
}

document.body.prepend(toolbar);
new ResizeObserver(updateToolbarHeight).observe(toolbar);
showStatus(STORAGE_NOTICE);
await ensureServiceWorker().catch(() => showStatus(FILE_ACCESS_WARNING, true));
navigator.storage?.persist?.();
precompileWasm();

while (!window.jupyterapp) await sleep(50);
const app = window.jupyterapp;
const storage = new Storage(app.serviceManager.contents);
const listener = { onSave: clearSaveError, onConflict: showConflict };
const documents = new OpenDocuments(app.shell, storage, listener);
const workspace = new Workspace(storage, documents);
if (IS_NARROW_SCREEN && HAS_LESSON_URL) collapseFileBrowser(app);
await app.restored;
if (IS_NARROW_SCREEN) app.shell.toggleSideTabBarVisibility("right");
installProgress(toolbar.querySelector(".progress"), app);
const fileInput = toolbar.querySelector("input");
const actions = {
  download: () => downloadArchive(workspace),
  restore: () => fileInput.click(),
  reset: () => resetNotebook(app, workspace),
};
for (const button of toolbar.querySelectorAll("button[name]")) {
  button.onclick = () => runAction(actions[button.name]);
  button.disabled = false;
}
fileInput.onchange = async () => {
  await runAction(() => restoreUpload(workspace, fileInput.files[0]));
  fileInput.value = ""; // so that the same file can be chosen again
};
restartKernelOnInterrupt(app, documents);
const synchronizeDocuments = () => documents.synchronize().catch(showSaveError);
channel.onmessage = ({ data }) => {
  if (data.conflict) showConflict(data.conflict);
  synchronizeDocuments();
};
for (const type of ["focus", "blur", "visibilitychange"]) {
  addEventListener(type, synchronizeDocuments);
}
for (;;) {
  await sleep(AUTOSAVE_INTERVAL_MS);
  updateLessonUrl(app);
  await documents.autosave().catch(showSaveError);
}
