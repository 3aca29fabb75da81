// The parts of the progress display that the index page and the toolbar share.

import { loadProgress } from "./progress.js";
import { channel } from "./tabs.js";

const STATE_SYMBOLS = { passed: "✓", failed: "✗", unchecked: "○" };
const STATE_LABELS = { passed: "passed", failed: "failed", unchecked: "not checked" };

/** Return the URL that opens the notebook at `path`. */
export function getNotebookUrl(path) {
  return new URL(`../lab/index.html?path=${encodeURIComponent(path)}`, import.meta.url).href;
}

/** Return an element that shows the `title` and `state` of an exercise. */
export function renderExercise({ title, state }) {
  const element = document.createElement("span");
  element.className = `exercise-state ${state}`;
  element.textContent = `${STATE_SYMBOLS[state]} ${title}`;
  element.role = "img";
  element.title = element.ariaLabel = `${title}: ${STATE_LABELS[state]}`;
  return element;
}

/**
 * Call `render(progress)` now, and whenever another tab may have saved.
 * Return a function that calls it again, for a `changedPath` or else for all files.
 */
export function watchProgress(render) {
  let latestRequest;
  async function refreshProgress(changedPath) {
    const request = (latestRequest = loadProgress(changedPath));
    const progress = await request;
    if (request === latestRequest) render(progress);
  }
  channel.addEventListener("message", () => refreshProgress());
  for (const type of ["focus", "pageshow"]) addEventListener(type, () => refreshProgress());
  refreshProgress();
  return refreshProgress;
}
