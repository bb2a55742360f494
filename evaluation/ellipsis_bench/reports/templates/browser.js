// The item browser. Text goes in through `append`, which never reads it as markup.
const PAGE = 20;
const MAX_BITS = 20;
const { tasks, sides, noText } = JSON.parse(byId("data").textContent);
let matching = [];

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function piece([text, marked, bits]) {
  const node = element("span", marked ? "marked" : "", text);
  if (bits !== null) {
    node.classList.add("word");
    node.style.setProperty("--share", Math.min(1, bits / MAX_BITS));
    node.title = `${bits} bits`;
  }
  return node;
}

function line([label, pieces, score, note, wrong], arcs) {
  const sentence = arcs.links ? drawArcs(pieces[0][0], arcs) : element("div", "", ...pieces.map(piece));
  const body = element("div", "sentence", sentence);
  const mark = wrong === null ? "" : wrong ? "✗ Wrong: " : "✓ Right: ";
  if (note) body.append(element("div", wrong ? "note wrong" : "note", mark + note));
  return element("div", "line", element("div", "condition", label), body, element("div", "score", score));
}

const tags = (texts, className = "tag") => Object.values(texts).map((text) => element("span", className, text));

function answer(item, ...heading) {
  const head = element("header", "", ...heading, ...tags(item.errors, "tag wrong"));
  return element("div", "side", head, ...item.lines.map((each) => line(each, item.arcs)));
}

// An item of a comparison has a side for each model.
function card(item) {
  const heading = [element("b", "", item.name), ...tags(item.labels)];
  if (!item.sides) return element("article", "item", answer(item, ...heading));
  const both = item.sides.map((side, n) => answer(side, element("b", "", `${"AB"[n]}: ${sides[n]}`)));
  const head = element("header", "", ...heading, ...tags(item.errors, "tag differs"));
  return element("article", "item pair", head, element("div", "sides", ...both));
}

function searchable(item) {
  const lines = (item.sides ?? [item]).flatMap((side) => side.lines);
  const texts = lines.map(([, pieces, , note]) => `${pieces.map(([text]) => text).join("")} ${note}`);
  return (item.searchable ??= [item.name, ...texts].join(" ").toLowerCase());
}

function showMore() {
  const list = byId("cards");
  list.append(...matching.slice(list.children.length, list.children.length + PAGE).map(card));
  byId("more").hidden = list.children.length === matching.length;
}

const distinct = (values) => [...new Set(values)].filter((value) => value !== undefined).sort();

function drawControls(task) {
  const { legend, views: all } = tasks[task];
  const kinds = distinct(all.flatMap((item) => Object.keys(item.errors)));
  byId("errors").replaceChildren(
    new Option("all items", ""),
    ...(sides.length || !kinds.length ? [] : [new Option("any error", "any")]),
    ...kinds.map((kind) => new Option(sides.length ? kind : `errors: ${kind}`, kind)),
  );
  const filters = distinct(all.flatMap((item) => Object.keys(item.labels))).flatMap((label) => {
    const values = distinct(all.map((item) => item.labels[label]));
    const select = element("select", "", new Option("all", ""), ...values.map((value) => new Option(value, value)));
    select.name = label;
    select.addEventListener("change", () => change({ [label]: select.value }));
    return values.length > 1 ? [element("label", "", label, select)] : [];
  });
  byId("filters").replaceChildren(...filters);
  byId("shading").hidden = !(all[0].sides ?? all)[0].lines[0][1].some(([, , bits]) => bits !== null);
  byId("withheld").hidden = !searchable(all[0]).includes(noText);
  byId("legend").textContent = legend;
}

// A value that a control does not offer, as from an old link, counts as none.
function show(select, value) {
  select.value = value ?? "";
  select.selectedIndex = Math.max(0, select.selectedIndex);
  return select.value;
}

let drawn;
draw = () => {
  const asked = view();
  const task = show(byId("task"), asked.task);
  if (task !== drawn) drawControls((drawn = task));
  const kind = show(byId("errors"), asked.show);
  const labels = [...byId("filters").querySelectorAll("select")].map((each) => [each.name, show(each, asked[each.name])]);
  const words = (byId("search").value = asked.search ?? "").toLowerCase().split(/\s+/);
  const all = tasks[task].views;
  matching = all.filter(
    (item) =>
      (!kind || (kind === "any" ? Object.keys(item.errors).length : kind in item.errors)) &&
      labels.every(([label, value]) => !value || item.labels[label] === value) &&
      words.every((word) => !word || searchable(item).includes(word)),
  );
  byId("count").textContent = `${matching.length} of ${all.length} items`;
  byId("cards").replaceChildren();
  showMore();
};

byId("task").addEventListener("change", ({ target }) => {
  const cleared = Object.fromEntries(Object.keys(view()).map((key) => [key, ""]));
  change({ ...cleared, task: target.value });
});
byId("errors").addEventListener("change", ({ target }) => change({ show: target.value }));
byId("search").addEventListener("input", ({ target }) => change({ search: target.value }, Boolean(view().search)));
document.querySelector("[data-errors]")?.addEventListener("click", () => change({ show: "any" }));
byId("more").addEventListener("click", showMore);
// A link with a view in it was sent for its items.
if (location.hash.includes("=")) window.addEventListener("load", () => byId("items").scrollIntoView());
