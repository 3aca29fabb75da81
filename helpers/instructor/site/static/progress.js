// Derive each exercise's state from the outputs of its tests in the saved notebooks.

import { findLesson, isStub } from "./lessons.js";
import outline from "./outline.js";
import { readSavedNotebooks } from "./saved-notebooks.js";

const CHECK_CALL = /^[^#\n]*\bhelpers\.check\(\s*(\w+)/gm;
const SYNTAX_ERROR = /(Syntax|Indentation|Tab)Error/;

const getCellId = (cell) => cell && (cell.metadata?.nbgrader?.grade_id ?? cell.id);
const findCell = (cells, id) => cells.find((cell) => getCellId(cell) === id);
const findOutput = (cell, type) => cell?.outputs?.find((output) => output.output_type === type);
const listCheckedNames = (cell) => [...cell.source.matchAll(CHECK_CALL)].map((match) => match[1]);

/**
 * Return the `lessons` with their exercises' states, a `summary` of the required exercises,
 * `isStarted`, and the `nextTask`, which is undefined if none remains.
 * `changedPath`, if given, is the only file to read again.
 */
export async function loadProgress(changedPath) {
  const notebooks = await readSavedNotebooks(changedPath);
  const copies = notebooks.map((notebook) => {
    return { ...notebook, lesson: findLesson(notebook.path, notebook.cells) };
  });
  const lessons = outline.lessons.map((lesson) =>
    getLessonProgress(lesson, copies.filter((copy) => copy.lesson === lesson)),
  );
  const exercises = lessons.flatMap((lesson) => (lesson.isOptional ? [] : lesson.exercises));
  const passedCount = exercises.filter(({ state }) => state === "passed").length;
  return {
    lessons,
    summary: `${passedCount} of ${exercises.length} checks passed`,
    isStarted: lessons.some((lesson) => lesson.isStarted),
    nextTask: findNextTask(lessons),
  };
}

/** Return the progress in `lesson`. Of its `copies`, newest first, the first checked one counts. */
function getLessonProgress(lesson, copies) {
  const path = copies[0]?.path ?? lesson.path;
  const exercises = lesson.exercises.map((exercise) => {
    const results = copies.map(({ path, cells }) => ({ path, state: getState(exercise, cells) }));
    const result = results.find(({ state }) => state !== "unchecked");
    return { title: exercise.title, path, state: "unchecked", ...result };
  });
  const isBlank = (question) => copies.every(({ cells }) => isBlankAnswer(question, cells));
  return {
    path: lesson.path,
    isOptional: lesson.isOptional,
    isStarted: exercises.some(({ state }) => state !== "unchecked"),
    exercises,
    writtenTask: lesson.writtenQuestions.some(isBlank) && { title: "the written question", path },
  };
}

/** Return "passed", "failed" or "unchecked" for `exercise` in a notebook's `cells`. */
function getState(exercise, cells) {
  const tests = exercise.testIds.map((id) => findCell(cells, id));
  if (tests.some((test) => findOutput(test, "error"))) return "failed";
  // After a syntax error in the answer, a test calls the previous definition.
  const answerError = findOutput(findCell(cells, exercise.answerId), "error");
  if (SYNTAX_ERROR.test(answerError?.ename)) return "failed";
  // The student may have called `helpers.check` in another cell since.
  const lastRunCount = Math.max(0, ...tests.map((test) => test?.execution_count ?? 0));
  const isLaterFailure = (cell) =>
    cell.execution_count > lastRunCount &&
    findOutput(cell, "error") &&
    listCheckedNames(cell).includes(exercise.title);
  if (cells.some(isLaterFailure)) return "failed";
  return tests.every(hasCompleted) ? "passed" : "unchecked";
}

/** Return whether `test` ran to its end. `helpers.check` displays a result; `assert` has none. */
function hasCompleted(test) {
  if (!test?.execution_count) return false;
  return !listCheckedNames(test).length || Boolean(findOutput(test, "display_data"));
}

/** Return whether `cells` have the stub of `question`, and no cell of the student's below it. */
function isBlankAnswer({ answerId, nextCellId }, cells) {
  const index = cells.findIndex((cell) => getCellId(cell) === answerId);
  if (index < 0 || (getCellId(cells[index + 1]) ?? null) !== nextCellId) return false;
  return isStub(cells[index]) || !cells[index].source.trim();
}

/** Return the `title` and `path` of the first open task in `lessons`, as `status` orders them. */
function findNextTask(lessons) {
  const required = lessons.filter((lesson) => !lesson.isOptional);
  const listExercises = (selectedLessons) => selectedLessons.flatMap((lesson) => lesson.exercises);
  return (
    listExercises(required).find(({ state }) => state !== "passed") ??
    required.find((lesson) => lesson.writtenTask)?.writtenTask ??
    listExercises(lessons).find(({ state }) => state === "failed")
  );
}
