// Three-way merges of a stored file into an open document. `base` is the version that the document
// last loaded or saved. A merge that returns false has met a conflict, and has changed nothing.

import { strFromU8 } from "./fflate.js";
import { parseNotebook, serializeInput, serializeInputs } from "./storage.js";

const CELL_FIELDS = ["source", "attachments", "metadata", "outputs", "execution_count"];

const isConflict = (base, local, stored) => local !== base && stored !== base && local !== stored;
const isEqual = (first, second) => JSON.stringify(first) === JSON.stringify(second);
const serializeOrder = (cells) => JSON.stringify(cells.map((cell) => cell.id));
const findCell = (cells, id) => cells.find((cell) => cell.id === id);

export const TEXT_FORMAT = {
  emptyContent: "",
  parseContent: (bytes) => strFromU8(bytes).replace(/\r\n?/g, "\n"),
  getContent: (model) => model.toString(),
  serializeInputs: (text) => text,

  mergeContent(model, base, stored) {
    const local = model.toString();
    if (local === base && stored !== base) updateSource(model.sharedModel, stored);
    return !isConflict(base, local, stored);
  },
};

export const NOTEBOOK_FORMAT = {
  emptyContent: [],
  parseContent: parseNotebook,
  getContent: (model) => model.sharedModel.cells.map((cell) => cell.toJSON()),
  serializeInputs,

  mergeContent(model, base, stored) {
    const local = this.getContent(model);
    const versions = [base, local, stored];
    const hasCellConflict = ({ id }) =>
      isConflict(...versions.map((cells) => serializeInput(findCell(cells, id))));
    if (isConflict(...versions.map(serializeOrder)) || versions.flat().some(hasCellConflict)) {
      return false;
    }
    const notebook = model.sharedModel;
    if (serializeOrder(local) === serializeOrder(base)) reorderCells(notebook, stored);
    for (const [index, { id }] of [...notebook.cells].entries()) {
      const cellVersions = versions.map((cells) => findCell(cells, id));
      if (cellVersions.every(Boolean)) mergeCell(model, index, ...cellVersions);
    }
    return true;
  },
};

/** Delete, move and insert cells until `notebook` has the ids of `stored`, in the same order. */
function reorderCells(notebook, stored) {
  for (const [index, { id }] of [...notebook.cells.entries()].reverse()) {
    if (!findCell(stored, id)) notebook.deleteCell(index);
  }
  for (const [index, storedCell] of stored.entries()) {
    const offset = notebook.cells.slice(index).findIndex((cell) => cell.id === storedCell.id);
    if (offset < 0) notebook.insertCell(index, structuredClone(storedCell));
    if (offset > 0) notebook.moveCell(index + offset, index);
  }
}

/**
 * Merge `stored` into the cell at `index` of `model`, in place where possible.
 * A replaced cell would lose the focus, and the next keystrokes would run as commands.
 */
function mergeCell(model, index, base, local, stored) {
  const isEditedElsewhere = serializeInput(stored) !== serializeInput(base);
  if (isEditedElsewhere && stored.cell_type !== local.cell_type) {
    model.sharedModel.insertCell(index + 1, structuredClone(stored));
    model.sharedModel.deleteCell(index);
    return;
  }
  for (const field of CELL_FIELDS) {
    const isReplaceable = isEditedElsewhere || isEqual(local[field], base[field]);
    if (field in stored && isReplaceable && !isEqual(local[field], stored[field])) {
      setCellField(model.cells.get(index), field, structuredClone(stored[field]));
    }
  }
}

function setCellField(cell, field, value) {
  if (field === "source") {
    updateSource(cell.sharedModel, value);
  } else if (field === "outputs") {
    cell.trusted = false; // as for any loaded output: it may come from an upload
    cell.outputs.fromJSON(value); // the shared model's setter would duplicate stream outputs
  } else {
    cell.sharedModel[field] = value;
  }
}

/** Replace only the range of `sharedText` that differs from `text`, so that the cursor stays. */
function updateSource(sharedText, text) {
  // Compared by code point, as Yjs corrupts a surrogate pair that an update splits.
  const [removed, inserted] = [[...sharedText.source], [...text]];
  while (removed.length && removed.at(-1) === inserted.at(-1)) {
    removed.pop();
    inserted.pop();
  }
  let prefixCount = 0;
  while (prefixCount < removed.length && removed[prefixCount] === inserted[prefixCount]) {
    prefixCount++;
  }
  const start = removed.slice(0, prefixCount).join("").length;
  sharedText.updateSource(start, removed.join("").length, inserted.slice(prefixCount).join(""));
}
