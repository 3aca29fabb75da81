// Add the student's progress to the index page, which is complete without it.

import { getNotebookUrl, renderExercise, watchProgress } from "./progress-view.js";

const startLink = document.querySelector("#start");
const initialLink = { href: startLink.href, textContent: startLink.textContent, hidden: false };

watchProgress(({ lessons, summary, isStarted, nextTask }) => {
  for (const [index, container] of document.querySelectorAll(".exercise-states").entries()) {
    container.replaceChildren(...lessons[index].exercises.map(renderExercise));
  }
  document.querySelector("#progress").hidden = !isStarted;
  document.querySelector("#progress b").textContent = `${summary}.`;
  Object.assign(startLink, initialLink, { hidden: isStarted && !nextTask });
  if (isStarted && nextTask) {
    startLink.href = getNotebookUrl(nextTask.path);
    startLink.textContent = `Continue with ${nextTask.title}`;
  }
});
