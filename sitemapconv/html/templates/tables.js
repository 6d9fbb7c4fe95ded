// Lets a table of class "data" be sorted, searched, and cut to its first rows (data-rows).
for (const table of document.querySelectorAll("table.data")) {
  const body = table.tBodies[0], headings = [...table.tHead.rows[0].cells];
  const count = body.rows.length, frame = table.parentElement;
  const make = (tag, settings) => Object.assign(document.createElement(tag), settings);
  const search = make("input", {type: "search", placeholder: "Search", ariaLabel: "Search this table"});
  const more = make("button", {className: "more", textContent: `Show all ${count}`});
  const none = make("p", {className: "soft", textContent: "Nothing matches.", hidden: true});
  let most = Number(table.dataset.rows);
  const show = () => {
    const words = search.value.trim().toLowerCase();
    let found = 0;
    for (const row of body.rows) {
      const matches = row.textContent.toLowerCase().includes(words);
      found += matches;
      row.hidden = !matches || (!words && found > most);
    }
    more.hidden = Boolean(words) || count <= most;
    none.hidden = found > 0;
  };
  search.oninput = show;
  more.onclick = () => { most = count; show(); };
  if (count > most) frame.before(search);
  frame.after(none, more);
  show();

  headings.forEach((heading, column) => {
    if (count < 2 || !heading.textContent.trim()) return;
    const button = make("button");
    button.append(...heading.childNodes);
    heading.append(button);
    const isNumber = heading.classList.contains("num");
    const text = row => row.cells[column].textContent.trim();
    const number = row => Number(text(row).replace(/[^\d.]/g, ""));
    button.onclick = () => {
      const falling = heading.ariaSort ? heading.ariaSort == "ascending" : isNumber;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = falling ? "descending" : "ascending";
      const order = (a, b) => isNumber ? number(a) - number(b) : text(a).localeCompare(text(b));
      body.append(...[...body.rows].sort((a, b) => falling ? order(b, a) : order(a, b)));
      show();
    };
  });
}
