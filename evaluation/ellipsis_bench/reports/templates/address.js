// A page's view lives in its address, so that a reload, Back and a shared link all show the same.
const byId = (id) => document.getElementById(id);
const view = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
let draw = () => {};

// Typing takes the place of the last step in the history, and any other change adds one.
function change(changes, typing = false) {
  const entries = Object.entries({ ...view(), ...changes }).filter(([, value]) => value);
  history[typing ? "replaceState" : "pushState"](null, "", `#${new URLSearchParams(entries)}`);
  draw();
}

// On `pageshow` too, since a browser may restore the controls' values after the first drawing.
for (const event of ["DOMContentLoaded", "pageshow", "hashchange", "popstate"]) {
  window.addEventListener(event, () => draw());
}

document.addEventListener("click", async (event) => {
  const { target } = event;
  if (target.matches("a[data-jump]")) {
    event.preventDefault(); // or the jump would take the view's place in the address
    target.closest("[popover]")?.hidePopover();
    byId(target.dataset.jump).scrollIntoView();
  } else if (target.matches(".copy")) {
    await navigator.clipboard.writeText(target.dataset.text);
    target.classList.add("done");
  }
});
