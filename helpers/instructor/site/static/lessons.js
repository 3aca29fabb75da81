// Identify the lesson of which a notebook is a copy.

import outline from "./outline.js";

const ANSWER_STUB = /^YOUR ANSWER HERE$|# YOUR CODE HERE\s*raise NotImplementedError\(\)$/;

export const isAnswerCell = (cell) => Boolean(cell.metadata?.nbgrader?.solution);
export const isStub = (cell) => ANSWER_STUB.test(cell.source.trim());

/** Return the lesson that has `path`, or else shares the most keys with `cells`, if any does. */
export function findLesson(path, cells) {
  const keys = new Set(cells.flatMap((cell) => [cell.id, cell.source]));
  const countMatches = (lesson) => lesson.matchKeys.filter((key) => keys.has(key)).length;
  const candidates = outline.lessons.filter(countMatches);
  candidates.sort((first, second) => countMatches(second) - countMatches(first));
  return outline.lessons.find((lesson) => lesson.path === path) ?? candidates[0];
}

/** Return whether the notebook at `path`, with `cells`, is a lesson of another assignment. */
export function isUnassignedLesson(path, cells) {
  const name = path.split("/").pop();
  // An answer cell proves nothing: one that is pasted into a scratch notebook keeps its metadata.
  const isTestCell = (cell) => cell.metadata?.nbgrader?.grade && !isAnswerCell(cell);
  const isLesson = cells.some(isTestCell) || outline.unassignedNames.includes(name);
  return outline.isClassSite && isLesson && !findLesson(name, cells);
}
