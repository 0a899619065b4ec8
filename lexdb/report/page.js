"use strict";
// The entry table. Cells are set as text, never as markup. Folds and keys are the scanner's, and are only looked up here.
const MOST_SHOWN = 200;
const section = document.getElementById("entries");
const search = section.querySelector("input");
const headers = [...section.querySelectorAll("th")];
const data = JSON.parse(document.getElementById("entry-rows").textContent);

const folded = (text) => [...text.normalize("NFC")].map((it) => data.folds[it] ?? it).join("").trim().replace(/\s+/g, " ");
const entries = data.rows.map(([key, ...cells]) => ({ cells, key: key ?? cells[0], spelling: folded(cells[0]) }));
const keys = new Map([...data.keys.map(([text, key]) => [folded(text), key]), ...entries.map((it) => [it.spelling, it.key])]);

// A text that the page does not know is tried in ever smaller pieces: between spaces, between punctuation, around apostrophes.
const PIECES = [/\S+/g, /[\p{L}\p{M}\p{N}]+(?:'[\p{L}\p{M}]+)*|\p{Extended_Pictographic}/gu, /[^']+'?/g];
function keyOf(text, depth = 0) {
  if (keys.has(text) || depth === PIECES.length) return keys.get(text) ?? text;
  return (text.match(PIECES[depth]) ?? []).map((piece) => keyOf(piece, depth + 1)).filter(Boolean).join(" ");
}

const [EXACT, PART, LONGER, ALIKE, OTHER] = [0, 1, 2, 3, 4];
function nearness({ key, spelling }, text, wanted) {
  if (spelling === text) return EXACT;
  if (wanted && key === wanted) return EXACT + 0.5;
  if (key && ` ${wanted} `.includes(` ${key} `)) return PART;
  if (wanted && ` ${key} `.includes(` ${wanted} `)) return LONGER;
  if (spelling.endsWith("*") && text.startsWith(spelling.slice(0, -1))) return PART;
  const isStem = key.startsWith("~") && key.length > 3;
  return spelling.includes(text) || (isStem && text.includes(key.slice(1))) ? ALIKE : OTHER;
}

function tableRow({ cells, rank }) {
  const row = document.createElement("tr");
  row.className = rank < PART ? "exact" : "";
  cells.forEach((value, column) => {
    const cell = row.insertCell();
    cell.className = headers[column].className;
    const shown = cell.appendChild(document.createElement("bdi"));
    shown.textContent = typeof value === "number" ? value.toLocaleString("en").replace("-", "−") : (value ?? "");
  });
  return row;
}

function summary(found, isSearch) {
  const counted = (rows) => (found.length > MOST_SHOWN ? `first ${MOST_SHOWN} of ` : "") + rows.toLocaleString("en");
  const others = found.filter((it) => it.rank >= PART).length;
  if (!isSearch) return `${counted(found.length)} rows`;
  return (others < found.length ? "Exact match, shaded" : "No exact match") + (others ? `; ${counted(others)} related` : "");
}

function show() {
  const text = folded(search.value);
  const wanted = keyOf(text);
  const ranked = entries.map((entry) => ({ ...entry, rank: text ? nearness(entry, text, wanted) : ALIKE }));
  const found = ranked.filter((it) => it.rank < OTHER).sort((one, other) => one.rank - other.rank);
  section.querySelector("tbody").replaceChildren(...found.slice(0, MOST_SHOWN).map(tableRow));
  section.querySelector("output").value = summary(found, text !== "");
}

headers.forEach((header, column) =>
  header.addEventListener("click", () => {
    const order = header.ariaSort === "ascending" ? -1 : 1;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.ariaSort = order > 0 ? "ascending" : "descending";
    const compared = (one, other) => (one === null) - (other === null) || order * ((one > other) - (one < other));
    entries.sort((one, other) => compared(one.cells[column], other.cells[column]));
    show();
  }),
);
search.addEventListener("input", show);
show();
