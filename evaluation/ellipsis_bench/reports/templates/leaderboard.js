// Sorting and filtering. The tables are complete without it.
const byId = (id) => document.getElementById(id);
const names = new Intl.Collator("en", { numeric: true });

function sort(heading) {
  const [table, column] = [heading.closest("table"), heading.cellIndex];
  const current = heading.getAttribute("aria-sort");
  const ascending = current ? current === "descending" : column === 0;
  for (const other of table.querySelectorAll("[aria-sort]")) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const body = table.querySelector(".models");
  const rows = [...body.rows].map((row) => ({ row, ...row.cells[column].dataset }));
  const order = (a, b) => (column ? a.value - b.value : names.compare(a.name, b.name));
  // A missing result comes last either way.
  rows.sort((a, b) => (a.value === "") - (b.value === "") || (ascending ? order(a, b) : order(b, a)));
  body.append(...rows.map(({ row }) => row));
}

function filter() {
  const [task, kind, name] = ["task", "kind", "search"].map((id) => byId(id).value.toLowerCase().trim());
  for (const part of document.querySelectorAll("[data-task]")) {
    part.hidden = Boolean(task) && part.dataset.task !== task;
  }
  for (const row of document.querySelectorAll(".baselines tr")) {
    row.hidden = !row.querySelector("[data-task]:not([hidden], [data-value=''])");
  }
  for (const row of document.querySelectorAll(".models tr")) {
    const named = row.cells[0].dataset.name.toLowerCase().includes(name);
    row.hidden = !named || (Boolean(kind) && row.dataset.kind !== kind);
  }
  for (const board of document.querySelectorAll(".board")) {
    board.hidden = !board.querySelector(".models tr:not([hidden]) [data-task]:not([hidden])");
  }
  byId("nothing").hidden = Boolean(document.querySelector(".board:not([hidden])"));
}

for (const heading of document.querySelectorAll(".metrics th")) {
  heading.addEventListener("click", () => sort(heading));
}
for (const link of document.querySelectorAll("[popover] a")) {
  link.addEventListener("click", () => link.closest("[popover]").hidePopover());
}
document.querySelector(".controls").addEventListener("input", filter);
window.addEventListener("pageshow", filter); // a browser may restore the controls' values
