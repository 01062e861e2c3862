// Select-all and Shift ranges for the checkboxes of a table. Fires "ticks" after each change.
{
  const boxesIn = (table) => [...table.querySelectorAll("tbody [type=checkbox]:not([disabled])")];
  let anchor;
  let shiftHeld = false;

  const showAll = () => {
    for (const all of document.querySelectorAll("[data-select-all]")) {
      const boxes = boxesIn(all.closest("table"));
      const ticked = boxes.filter((box) => box.checked).length;
      all.disabled = !boxes.length;
      all.checked = ticked > 0 && ticked === boxes.length;
      all.indeterminate = ticked > 0 && ticked < boxes.length;
    }
  };

  // Not every browser passes Shift on to the click that Space makes.
  for (const type of ["keydown", "keyup", "pointerdown"]) {
    document.addEventListener(type, (event) => (shiftHeld = event.shiftKey));
  }

  document.addEventListener("click", ({ target, shiftKey }) => {
    if (!target.matches("table [type=checkbox]")) return;
    const boxes = boxesIn(target.closest("table"));
    let affected = [];
    if (target.matches("[data-select-all]")) {
      affected = boxes;
    } else if ((shiftKey || shiftHeld) && boxes.includes(anchor)) {
      const ends = [boxes.indexOf(anchor), boxes.indexOf(target)];
      affected = boxes.slice(Math.min(...ends), Math.max(...ends) + 1);
    }
    for (const box of affected) box.checked = target.checked;
    anchor = target;
    document.dispatchEvent(new Event("ticks"));
  });

  document.addEventListener("ticks", showAll);
  document.addEventListener("htmx:after:swap", showAll);
  showAll();
}
