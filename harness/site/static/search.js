// Narrows a long list to the items that hold every word typed. Without this script the whole list shows.
"use strict";

for (const list of document.querySelectorAll("[data-search]")) {
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const items = [...list.querySelectorAll("[data-item]")].map((item) => [item, plain(item.dataset.item || item.textContent)]);
  const groups = [...list.querySelectorAll("[data-group]")];
  const form = document.createElement("p");
  const box = Object.assign(document.createElement("input"), { type: "search", placeholder: list.dataset.search });
  const count = Object.assign(document.createElement("span"), { role: "status" });
  box.setAttribute("aria-label", list.dataset.search);
  form.className = "search";
  form.append(box, count);
  list.prepend(form);

  const narrow = () => {
    const words = plain(box.value).split(/\s+/).filter(Boolean);
    for (const [item, text] of items) item.hidden = !words.every((word) => text.includes(word));
    for (const group of groups) {
      group.hidden = !group.querySelector("[data-item]:not([hidden])");
      if (words.length) group.open = true;
    }
    count.textContent = words.length ? `${items.filter(([item]) => !item.hidden).length} of ${items.length}` : "";
  };
  // Kept with this visit to the page, so that Back returns to the same view.
  box.value = history.state?.search ?? "";
  box.addEventListener("input", () => {
    history.replaceState({ ...history.state, search: box.value }, "");
    narrow();
  });
  narrow();
}
