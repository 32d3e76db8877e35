// Sorts and filters the table of shaders. Only a page of rows is in the document, so that it stays
// quick with many thousands. Without this script the table is whole, in its first order.
"use strict";
const PAGE = 15;
const [table, controls, filter, state, count, more] =
  ["shaders", "controls", "filter", "state", "count", "more"].map((id) => document.getElementById(id));
const body = table.tBodies[0];
const folded = (text) => text.normalize().toLowerCase();
const rows = Array.from(body.rows, (element) => {
  const cells = Array.from(element.cells, (cell) => cell.textContent.trim());
  return { element, cells, name: folded(cells[0]) };
});
let sorted = rows;
let limit = PAGE;

function show() {
  const part = folded(filter.value.trim());
  const kept = sorted.filter((row) => row.name.includes(part) && (!state.value || row.cells[1] === state.value));
  const page = document.createDocumentFragment();
  body.replaceChildren();
  kept.slice(0, limit).forEach((row) => page.append(row.element));
  body.append(page);
  count.textContent = `${Math.min(limit, kept.length)} of ${kept.length}`;
  more.hidden = kept.length <= limit;
}

// "from 0" is growth without end, and an empty cell has no number.
const numberIn = (text) => (text === "from 0" ? Number.MAX_VALUE : parseFloat(text.replace("diff", "")));
const collator = new Intl.Collator("en", { numeric: true });

// Clicks go through both directions, and then back to the first order.
function sortBy(header) {
  const column = header.cellIndex;
  const isText = column < 2;
  const turns = isText ? ["ascending", "descending"] : ["descending", "ascending"];
  const direction = turns[turns.indexOf(header.getAttribute("aria-sort")) + 1];
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  sorted = rows;
  if (direction) {
    header.setAttribute("aria-sort", direction);
    const sign = direction === "ascending" ? 1 : -1;
    const keyed = rows.map((row) => [isText ? row.cells[column] : numberIn(row.cells[column]), row]);
    const compare = isText
      ? ([a], [b]) => sign * collator.compare(a, b)
      : ([a], [b]) => isNaN(a) - isNaN(b) || sign * (a - b) || 0;
    sorted = keyed.sort(compare).map(([, row]) => row);
  }
  show();
}

for (const header of table.tHead.rows[0].cells) {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  button.addEventListener("click", () => sortBy(header));
  header.append(button);
}
const states = new Map();
for (const { cells } of rows) states.set(cells[1], (states.get(cells[1]) ?? 0) + 1);
for (const [name, number] of states) state.add(new Option(`${name} (${number})`, name));
for (const control of [filter, state]) control.addEventListener("input", () => ((limit = PAGE), show()));
more.addEventListener("click", () => ((limit *= 4), show()));
controls.hidden = false;
show();
