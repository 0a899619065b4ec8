"use strict";
// The entry table. Cells are set as text, never as markup.
const MOST_SHOWN = 200;
const section = document.getElementById("entries");
const search = section.querySelector("input");
const headers = [...section.querySelectorAll("th")];

// Case, accents, and Arabic vowel marks and letter shapes should not hide a term.
const folded = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/[\p{M}ـ]/gu, "").replaceAll("ة", "ه").replaceAll("ى", "ي").replaceAll("’", "'");
const entries = JSON.parse(document.getElementById("entry-rows").textContent).map((cells) => ({ cells, key: folded(cells[0]) }));

function tableRow({ cells }) {
  const row = document.createElement("tr");
  cells.forEach((value, column) => {
    const cell = row.insertCell();
    cell.className = headers[column].className;
    const shown = cell.appendChild(document.createElement("bdi"));
    shown.textContent = shown.title = typeof value === "number" ? value.toLocaleString("en").replace("-", "−") : (value ?? "");
  });
  return row;
}

function show() {
  const wanted = folded(search.value.trim());
  const found = entries.filter((entry) => entry.key.includes(wanted));
  found.sort((one, other) => (other.key === wanted) - (one.key === wanted));
  section.querySelector("tbody").replaceChildren(...found.slice(0, MOST_SHOWN).map(tableRow));
  section.querySelector("output").value =
    (found.length > MOST_SHOWN ? `first ${MOST_SHOWN} of ` : "") + `${found.length.toLocaleString("en")} found`;
}

headers.forEach((header, column) =>
  header.addEventListener("click", () => {
    const order = header.ariaSort === "ascending" ? -1 : 1;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.ariaSort = order > 0 ? "ascending" : "descending";
    entries.sort(({ cells: one }, { cells: other }) => order * ((one[column] > other[column]) - (one[column] < other[column])));
    show();
  }),
);
search.addEventListener("input", show);
show();
