// A grid of drafts or sources takes the keys, and the pasted columns, that a spreadsheet would.
{
  const CELL = ".grid .cell input";
  const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], Enter: [1, 0] };
  const savedIn = (cell) => cell.dataset.saved ?? cell.defaultValue;
  const mark = (cell) => cell.classList.toggle("typed", cell.value !== savedIn(cell));
  const say = (words) => (document.getElementById("pasted-column").textContent = words);
  let beforePaste = [];

  // Gives a function from so many rows down and columns across to the cell that is there.
  function around(cell) {
    const rows = [...cell.closest("tbody").rows].map((row) => [...row.querySelectorAll(CELL)]).filter((row) => row.length);
    const row = rows.findIndex((cells) => cells.includes(cell));
    return (down, across) => rows[row + down]?.[rows[row].indexOf(cell) + across];
  }

  function type(cell, value) {
    cell.value = value;
    cell.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function move(event) {
    const { target: cell, key, shiftKey } = event;
    // Within the text, these two keys are the caret's.
    if (key === "ArrowLeft" && cell.selectionStart > 0) return;
    if (key === "ArrowRight" && cell.selectionEnd < cell.value.length) return;
    if (shiftKey && key !== "Enter") return;
    event.preventDefault();
    const next = around(cell)(...(shiftKey ? STEPS.ArrowUp : STEPS[key]));
    next?.focus();
    next?.select();
    next?.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (!next && key === "Enter" && !shiftKey) cell.form.querySelector(".primary").focus();
  }

  on("keydown", (event) => {
    const { target: cell, key } = event;
    // While Pinyin is composed, the keys choose characters. Safari says so only by the code.
    if (!cell.matches(CELL) || event.isComposing || event.keyCode === 229 || event.altKey) return;
    if (!(event.ctrlKey || event.metaKey)) {
      if (key in STEPS) move(event);
      if (key === "Escape") type(cell, savedIn(cell));
    } else if (key === "Enter") {
      event.preventDefault();
      cell.form.querySelector(".primary").click();
    } else if (key === "z" && beforePaste.length) {
      event.preventDefault();
      for (const [each, value] of beforePaste) type(each, value);
    }
  });

  // Rows of cells. A spreadsheet quotes a cell that holds a tab or a line break.
  function parse(text) {
    const onOneLine = (all, before, inside) =>
      /[\t\n]/.test(inside) ? before + inside.replaceAll('""', '"').replace(/\s+/g, " ") : all;
    const plain = text.replace(/\r\n?/g, "\n").replace(/(^|[\t\n])"((?:[^"]|"")*)"(?=$|[\t\n])/g, onOneLine);
    return plain.replace(/\n$/, "").split("\n").map((line) => line.split("\t").map((value) => value.trim()));
  }

  // What a marketplace's Share button copies has several lines, but names one product.
  function isOneShare(rows) {
    const lines = rows.flat().filter(Boolean);
    const links = lines.filter((line) => /https?:\/\//.test(line));
    return rows.every((row) => row.length === 1) && links.length === 1 && lines.length > 1 && !lines.some((line) => /^'?\d+$/.test(line));
  }

  on("paste", (event) => {
    const { target: cell } = event;
    if (!cell.matches(CELL)) return;
    const rows = parse(event.clipboardData.getData("text/plain"));
    if (rows.flat().length < 2 || (cell.closest(".goods") && isOneShare(rows))) return;
    event.preventDefault();
    const at = around(cell);
    const places = rows.flatMap((row, down) => row.map((value, across) => [at(down, across), value]));
    const fitting = places.filter(([each]) => each);
    const before = fitting.map(([each]) => [each, each.value]);
    for (const [each, value] of fitting) type(each, value);
    beforePaste = before;
    const { filled, left } = document.getElementById("pasted-column").dataset;
    const lost = places.filter(([each, value]) => !each && value).length;
    say(`${filled.replace("#", rows.filter((_, down) => at(down, 0)).length)} ${lost ? left.replace("#", lost) : ""}`);
  });

  on("input", ({ target }) => {
    if (!target.matches(CELL)) return;
    mark(target);
    beforePaste = [];
    say("");
  });
  // After what was typed on an earlier visit has been put back.
  addEventListener("pageshow", () => document.querySelectorAll(CELL).forEach(mark));
}
