// A sentence with links between its spans: true ones above the text, predicted below it.
const ARC_FONT = "15px system-ui, sans-serif";
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = ARC_FONT;

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function drawArcs(text, { sources, targets, links, dashed, predicted }) {
  const characters = [...text]; // spans count code points, as Python does
  const x = (index) => ruler.measureText(characters.slice(0, index).join("")).width;
  const middle = ([start, end]) => (x(start) + x(end)) / 2;
  const words = (span) => characters.slice(...span).join("");
  const among = (list, [source, target]) => list.some(([s, t]) => s === source && t === target);
  const rise = ([source, target]) => 8 + 1.7 * Math.sqrt(Math.abs(middle(sources[source]) - middle(targets[target])));

  function arc(link, side, others) {
    const [from, to] = [middle(sources[link[0]]), middle(targets[link[1]])];
    const [base, right] = [12 * side, among(others, link)];
    const control = base + (side * rise(link) * 4) / 3;
    const kind = [side < 0 ? "gold" : "predicted", right ? "" : "wrong", among(dashed, link) ? "dashed" : ""];
    const cross = { x: (from + to) / 2, y: base + side * rise(link) + 5 };
    return shape(
      "g",
      { class: `arc ${kind.join(" ")}` },
      shape("title", {}, `${words(sources[link[0]])} → ${words(targets[link[1]])}`),
      shape("path", { d: `M${from},${base} C${from},${control} ${to},${control} ${to},${base}` }),
      ...(right ? [] : [shape("text", cross, "✗")]),
    );
  }

  const box = (kind) => ([start, end]) =>
    shape("rect", { class: kind, x: x(start) - 1, y: -11, width: x(end) - x(start) + 2, height: 22, rx: 3 });
  const [above, below] = [links, predicted].map((list) => 20 + Math.max(0, ...list.map(rise)));
  const [width, height] = [x(characters.length) + 8, above + below];
  const drawing = shape(
    "svg",
    { width, height, viewBox: `-4 ${-above} ${width} ${height}`, style: `font: ${ARC_FONT}` },
    ...targets.map(box("target")),
    ...sources.map(box("source")),
    shape("text", { y: 5, style: "white-space: pre" }, text),
    ...links.map((link) => arc(link, -1, predicted)),
    ...predicted.map((link) => arc(link, 1, links)),
  );
  return element("div", "scroll", drawing);
}
