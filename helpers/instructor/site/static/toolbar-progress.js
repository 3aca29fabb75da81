// The toolbar's progress: a count, a link to the next task, and a popover with every exercise.

import { getNotebookUrl, renderExercise, watchProgress } from "./progress-view.js";

const TEMPLATE = `
  <button popovertarget="course-exercises"></button>
  <a></a>
  <div id="course-exercises" popover>
    <ul></ul>
    <p>Each exercise shows its last saved check. After you edit an answer, run it and its tests
    again. <code>helpers.status()</code> runs every check again.</p>
  </div>`;

/** Show the progress in `container`, and keep it up to date with the saves in `app`. */
export function installProgress(container, app) {
  container.innerHTML = TEMPLATE;
  const [button, nextLink, popover] = container.children;

  function setLinkTarget(link, path, text) {
    Object.assign(link, { href: getNotebookUrl(path), textContent: text });
    link.onclick = (event) => {
      event.preventDefault(); // loading the URL would end this tab's kernels
      popover.hidePopover();
      app.commands.execute("docmanager:open", { path });
    };
  }

  function renderLesson({ path, isOptional, exercises }) {
    const [item, link] = ["li", "a"].map((tag) => document.createElement(tag));
    const label = path.replace(/\.ipynb$/, isOptional ? " (optional)" : "");
    setLinkTarget(link, exercises[0]?.path ?? path, label);
    item.append(link, ...exercises.map(renderExercise));
    return item;
  }

  const refreshProgress = watchProgress(({ lessons, summary, nextTask }) => {
    button.textContent = summary;
    nextLink.hidden = !nextTask;
    if (nextTask) setLinkTarget(nextLink, nextTask.path, `Next: ${nextTask.title}`);
    popover.querySelector("ul").replaceChildren(...lessons.map(renderLesson));
  });
  app.serviceManager.contents.fileChanged.connect((_, { type, newValue }) => {
    refreshProgress(type === "save" ? newValue.path : null); // a rename can move a whole directory
  });
}
