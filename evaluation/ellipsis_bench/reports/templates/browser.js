// The item browser. Text goes in through `append`, which never reads it as markup.
const PAGE = 20;
const MAX_BITS = 20;
const byId = (id) => document.getElementById(id);
const tasks = JSON.parse(byId("data").textContent);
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
  if (note) body.append(element("div", wrong ? "note wrong" : "note", `${wrong ? "✗" : "✓"} ${note}`));
  return element("div", "line", element("div", "condition", label), body, element("div", "score", score));
}

function card(item) {
  const head = element(
    "header",
    "",
    element("b", "", item.name),
    ...item.labels.map((label) => element("span", "tag", label)),
    ...Object.values(item.errors).map((error) => element("span", "tag wrong", error)),
  );
  return element("article", "item", head, ...item.lines.map((each) => line(each, item.arcs)));
}

function searchable(item) {
  const lines = item.lines.map(([, pieces, , note]) => `${pieces.map(([text]) => text).join("")} ${note}`);
  return (item.searchable ??= [item.name, ...item.labels, ...lines].join(" ").toLowerCase());
}

function showMore() {
  const list = byId("cards");
  list.append(...matching.slice(list.children.length, list.children.length + PAGE).map(card));
  byId("more").hidden = list.children.length === matching.length;
}

function filter() {
  const all = tasks[byId("task").value].views;
  const kind = byId("errors").value;
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const hasError = (item) => (kind === "any" ? Object.keys(item.errors).length : kind in item.errors);
  matching = all.filter(
    (item) => (!kind || hasError(item)) && words.every((word) => searchable(item).includes(word)),
  );
  byId("count").textContent = `${matching.length} of ${all.length} items`;
  byId("cards").replaceChildren();
  showMore();
}

function chooseTask() {
  const { legend, views: all } = tasks[byId("task").value];
  const kinds = [...new Set(all.flatMap((item) => Object.keys(item.errors)))].sort();
  byId("errors").replaceChildren(
    new Option("all items", ""),
    new Option("any error", "any"),
    ...kinds.map((kind) => new Option(`errors: ${kind}`, kind)),
  );
  byId("shading").hidden = !all[0].lines[0][1].some(([, , bits]) => bits !== null);
  byId("legend").textContent = legend;
  filter();
}

byId("task").addEventListener("change", chooseTask);
byId("errors").addEventListener("change", filter);
byId("search").addEventListener("input", filter);
byId("more").addEventListener("click", showMore);
chooseTask();
