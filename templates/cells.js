// A selected cell shows its arithmetic and lights up its sources. tracer/render/cell_notes.py describes the data.
(() => {
  const byId = (id) => document.getElementById(id);
  const { cells, texts } = JSON.parse(byId("notes").textContent);
  const columns = [];
  const notes = new Map();

  for (const table of document.querySelectorAll("table")) {
    const rows = [...table.tBodies[0].rows];
    if (table.matches(".upright")) columns.push(...rows.map((row) => [row.cells[1]]));
    else columns.push(...[...rows[0].cells].map((_, index) => rows.map((row) => row.cells[index])));
  }
  columns.forEach((column, number) => column.forEach((cell, row) => {
    if (!cells[number][row]) return;
    notes.set(cell, cells[number][row].map((position) => texts[position]));
    cell.classList.add("computed");
  }));
  // Tab stops once in each table; the arrow keys move within it.
  for (const table of document.querySelectorAll("table")) {
    const first = table.querySelector(".chosen .computed") ?? table.querySelector(".computed");
    if (first) {
      first.tabIndex = 0;
      table.parentElement.removeAttribute("tabindex");
    }
  }

  function sourcesIn(packed) {
    return packed.split(" ").filter(Boolean).flatMap((source) => {
      const [number, mask] = source.split(":");
      const rows = BigInt(`0x${mask}`);
      return columns[number].filter((_, row) => (rows >> BigInt(row)) & 1n);
    });
  }

  function clear() {
    for (const cell of document.querySelectorAll(".selected, .source")) cell.classList.remove("selected", "source");
    byId("arithmetic").hidden = true;
  }

  function element(tag, properties) {
    return Object.assign(document.createElement(tag), properties);
  }

  function select(cell) {
    clear();
    const table = cell.closest("table");
    for (const other of table.querySelectorAll("[tabindex]")) if (other !== cell) other.removeAttribute("tabindex");
    cell.classList.add("selected");
    const [packed, reason, ...steps] = notes.get(cell) ?? ["", "", cell.textContent || "This cell is blank."];
    const sources = sourcesIn(packed);
    for (const source of sources) source.classList.add("source");

    byId("where").textContent = table.caption.textContent + (notes.has(cell) ? "" : " (given, not computed here)");
    const result = element("strong", { textContent: steps.pop() });
    byId("working").replaceChildren(steps.map((step) => `${step} = `).join(""), result, reason && `, since ${reason}`);
    const others = [...new Set(sources.map((source) => source.closest("table")))].filter((other) => other !== table);
    const links = others.map((other) => element("a", { href: `#${other.id}`, textContent: other.caption.textContent }));
    byId("elsewhere").replaceChildren(...links.flatMap((link, index) => [index ? " · " : "Uses cells of: ", link]));
    byId("arithmetic").hidden = false;
  }

  function focus(cell) {
    cell.tabIndex = 0;
    select(cell);
    cell.focus();
  }

  function close() {
    document.activeElement.blur();
    clear();
  }

  const main = document.querySelector("main");
  main.addEventListener("click", ({ target }) => (target.matches("tbody td") ? focus(target) : clear()));
  main.addEventListener("focusin", ({ target }) => target.matches("td") && select(target));
  main.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
    const cell = event.target;
    if (!move || !cell.matches("td") || event.altKey) return;
    event.preventDefault();
    const row = cell.closest("tbody").rows[cell.parentElement.sectionRowIndex + move[0]];
    const next = row?.cells[cell.cellIndex + move[1]];
    if (next?.matches("td")) focus(next);
  });
  addEventListener("keydown", ({ key }) => key === "Escape" && close());
  // Following a link to a source keeps it lit; any other step starts afresh.
  addEventListener("hashchange", () => byId(location.hash.slice(1))?.matches("table") || clear());
  byId("close").onclick = close;
})();
