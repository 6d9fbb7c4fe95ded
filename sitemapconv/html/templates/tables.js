// Lets a table of class "data" be sorted, searched, and shortened to its first rows (data-rows).
const make = (tag, settings) => Object.assign(document.createElement(tag), settings);
const counted = number => number.toLocaleString("en");

// The place of a figure in an order. "<1%" lies between 0% and 1%, and a dash is below all.
function rank(text) {
  const digits = text.replace(/[^\d.]/g, "");
  if (!digits) return -Number.MAX_VALUE;
  const number = text.startsWith("−") ? -Number(digits) : Number(digits);
  return number + ({"<": -0.5, ">": 0.5}[text[0]] ?? 0);
}

// A URL that is pasted from elsewhere is often percent-encoded, and the tables show it decoded.
function searchable(text) {
  const decode = letters => {
    try { return decodeURI(letters); } catch { return letters; }
  };
  return text.replace(/(%[89a-f][\da-f])+/gi, decode).normalize().toLowerCase();
}

for (const table of document.querySelectorAll("table.data")) {
  const body = table.tBodies[0], headings = [...table.tHead.rows[0].cells];
  const count = body.rows.length, few = Number(table.dataset.rows), frame = table.parentElement;
  const cut = frame.parentElement.querySelector(".cut");
  const search = make("input", {type: "search", placeholder: "Search", ariaLabel: "Search this table"});
  const more = make("button", {className: "more"});
  const status = make("p", {className: "status", role: "status"});
  let isExpanded = false;

  const outcome = found => {
    if (!cut) return found ? "" : "Nothing matches.";
    const matches = found == 1 ? "1 row matches" : `${found ? counted(found) : "No"} rows match`;
    return `${matches} here, but the list is not complete. ${cut.textContent}`;
  };
  const show = () => {
    const words = searchable(search.value.trim());
    const isSearched = headings.map(heading => words && getComputedStyle(heading).display != "none");
    const hasWords = (cell, column) => isSearched[column] && searchable(cell.textContent).includes(words);
    let found = 0;
    for (const row of [...body.rows]) {
      const matches = !words || [...row.cells].some(hasWords);
      found += matches;
      row.hidden = !matches || (!words && !isExpanded && found > few);
    }
    more.hidden = Boolean(words) || count <= few;
    more.textContent = isExpanded ? `Show the first ${few}` : `Show all ${counted(count)}`;
    more.ariaExpanded = isExpanded;
    status.textContent = words ? outcome(found) : "";
    if (cut) cut.hidden = Boolean(words);
  };
  search.oninput = show;
  // A narrower window may hide a column.
  addEventListener("resize", () => search.value && show());
  // The button stays, and so keeps the keyboard's focus.
  more.onclick = () => {
    isExpanded = !isExpanded;
    show();
    if (!isExpanded) more.scrollIntoView({block: "nearest"});
  };
  if (count > few) frame.before(search, status);
  frame.after(more);
  show();

  headings.forEach((heading, column) => {
    if (count < 2 || !heading.textContent.trim()) return;
    const button = make("button");
    button.append(...heading.childNodes);
    heading.append(button);
    const isNumber = heading.classList.contains("num");
    const text = row => row.cells[column].textContent.trim();
    const order = (a, b) => isNumber ? rank(text(a)) - rank(text(b)) : text(a).localeCompare(text(b));
    button.onclick = () => {
      const falling = heading.ariaSort ? heading.ariaSort == "ascending" : isNumber;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = falling ? "descending" : "ascending";
      body.append(...[...body.rows].sort((a, b) => falling ? order(b, a) : order(a, b)));
      show();
    };
  });
}
