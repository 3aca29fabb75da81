// The confirmation dialog that Restore shows before it replaces work.

const TEMPLATE = `
  <form method="dialog">
    <h2 id="course-restore-title">Replace your current work?</h2>
    <p>You have worked on these files, and <b></b> holds different versions of them. Tick the ones
    to replace: your current version of each then goes to the folder old.</p>
    <div class="paths"></div>
    <p class="buttons">
      <button type="button" name="all">Tick all</button>
      <button value="cancel" autofocus>Cancel</button>
      <button value="restore">Restore</button>
    </p>
  </form>`;

/** Ask which `paths` to replace from `uploadName`. Return the checked ones, or null on Cancel. */
export async function selectPathsToReplace(uploadName, paths) {
  const dialog = document.createElement("dialog");
  dialog.id = "course-restore";
  dialog.innerHTML = TEMPLATE;
  dialog.setAttribute("aria-labelledby", "course-restore-title");
  dialog.querySelector("b").textContent = uploadName;
  const checkboxes = paths.map((path) => {
    const checkbox = Object.assign(document.createElement("input"), { type: "checkbox" });
    const label = document.createElement("label");
    label.append(checkbox, path);
    dialog.querySelector(".paths").append(label);
    return checkbox;
  });
  dialog.querySelector("[name=all]").onclick = () => {
    for (const checkbox of checkboxes) checkbox.checked = true;
  };
  document.body.append(dialog);
  dialog.showModal();
  await new Promise((resolve) => (dialog.onclose = resolve));
  dialog.remove();
  if (dialog.returnValue !== "restore") return null;
  return paths.filter((_, index) => checkboxes[index].checked);
}
