// Makes each leaderboard sort by any column. Without this script it stays in order of rank.
"use strict";

const names = new Intl.Collator("en", { numeric: true });

function keyOf(row, column) {
  const cell = row.cells[column];
  if (cell.tagName === "TH") return cell.textContent;
  return "value" in cell.dataset ? Number(cell.dataset.value) : null;
}

function sort(table, rows, heading, order) {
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

for (const [n, table] of document.querySelectorAll("table.board").entries()) {
  // Every sort starts from the order of rank, which therefore breaks ties.
  const rows = [...table.tBodies[0].rows];
  for (const heading of table.querySelectorAll("th[data-first]")) {
    const button = document.createElement("button");
    button.type = "button";
    button.append(...heading.childNodes);
    button.addEventListener("click", () => {
      const turned = { ascending: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")];
      const order = turned ?? heading.dataset.first;
      // Kept with this visit to the page, so that Back returns to the same order.
      history.replaceState({ ...history.state, [`sort${n}`]: [heading.cellIndex, order] }, "");
      sort(table, rows, heading, order);
    });
    heading.append(button);
  }
  const [column, order] = history.state?.[`sort${n}`] ?? [];
  if (order) sort(table, rows, table.tHead.rows[0].cells[column], order);
}
