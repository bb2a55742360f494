// Shows one task, and sorts and filters its tables. Without it, the page lists every task.
const names = new Intl.Collator("en", { numeric: true });
const tasks = [...document.querySelectorAll(".task")];

// By the first metric if the table lacks the one that is asked for.
function sort(table, metric, order) {
  const headings = [...table.tHead.rows[0].cells];
  const asked = headings.find((heading) => heading.dataset.sort === metric);
  const heading = asked ?? headings[2];
  const [column, ascending] = [heading.cellIndex, Boolean(asked) && order === "up"];
  for (const other of headings) other.removeAttribute("aria-sort");
  const body = table.querySelector(".models");
  const rows = [...body.rows].map((row) => ({ row, value: row.cells[column].dataset.value, ...row.dataset }));
  if (asked || "ranked" in heading.dataset) {
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const up = (a, b) => (column ? a.value - b.value : names.compare(a.name, b.name));
    // A missing result comes last either way.
    rows.sort((a, b) => (a.value === "") - (b.value === "") || (ascending ? up(a, b) : up(b, a)));
  } else {
    rows.sort((a, b) => names.compare(a.name, b.name));
  }
  body.append(...rows.map(({ row }) => row));
}

function filter(board, name) {
  const shown = new Set();
  for (const row of board.querySelectorAll("tr[data-name]")) {
    row.hidden = !row.dataset.name.toLowerCase().includes(name.toLowerCase().trim());
    if (!row.hidden) shown.add(row.dataset.number);
  }
  for (const part of board.querySelectorAll("[data-models]")) {
    part.toggleAttribute("hidden", !part.dataset.models.split("-").some((number) => shown.has(number)));
  }
  board.hidden = !shown.size;
}

draw = () => {
  const { task, sort: metric, order, name = "" } = view();
  const shown = tasks.find((each) => each.dataset.task === task) ?? document.querySelector(".task[data-opening]");
  for (const each of tasks) each.hidden = each !== shown;
  byId("task").value = shown.dataset.task;
  byId("search").value = name;
  for (const table of shown.querySelectorAll(".scores")) sort(table, metric, order);
  for (const board of shown.querySelectorAll(".board")) filter(board, name);
  byId("nothing").hidden = Boolean(shown.querySelector(".board:not([hidden])"));
};

for (const heading of document.querySelectorAll("[data-sort]")) {
  heading.addEventListener("click", () => {
    const now = heading.getAttribute("aria-sort");
    const up = now ? now === "descending" : heading.cellIndex === 0;
    change({ sort: heading.dataset.sort, order: up ? "up" : "" });
  });
}
byId("task").addEventListener("change", ({ target }) => change({ task: target.value, sort: "", order: "" }));
byId("search").addEventListener("input", ({ target }) => change({ name: target.value }, Boolean(view().name)));
