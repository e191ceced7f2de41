// Makes each leaderboard sort by any column. Without this script it stays in order of rank.
"use strict";

const names = new Intl.Collator("en", { numeric: true });

function keyOf(row, column) {
  const cell = row.cells[column];
  if (cell.tagName === "TH") return cell.textContent;
  return "value" in cell.dataset ? Number(cell.dataset.value) : null;
}

function sort(table, rows, heading) {
  const now = heading.getAttribute("aria-sort");
  const order = { ascending: "descending", descending: "ascending" }[now] ?? heading.dataset.first;
  const sign = order === "ascending" ? 1 : -1;
  const keyed = rows.map((row) => {
    const key = keyOf(row, heading.cellIndex);
    // In either direction: the ranked, then the unranked, then dashes.
    return { row, key, tier: key === null ? 2 : Number(row.classList.contains("unranked")) };
  });
  const compare = (a, b) => (typeof a === "string" ? names.compare(a, b) : a - b);
  keyed.sort((a, b) => a.tier - b.tier || sign * compare(a.key, b.key));
  table.tBodies[0].append(...keyed.map(({ row }) => row));
  table.querySelector("[aria-sort]").removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  document.getElementById("sorted").textContent = `Sorted by ${heading.textContent}, ${order}.`;
}

for (const table of document.querySelectorAll("table.board")) {
  // Every sort starts from the order of rank, which therefore breaks ties.
  const rows = [...table.tBodies[0].rows];
  for (const heading of table.tHead.rows[0].cells) {
    const button = document.createElement("button");
    button.type = "button";
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sort(table, rows, heading));
    heading.append(button);
  }
}
