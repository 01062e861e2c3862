// When a filter loads other rows, ticks stay on those that are still shown, unchanged.
// The others leave the selection, and the summary is told which.
{
  const boxes = () => [...document.querySelectorAll("#results [name=task]:not([disabled])")];
  const ticked = () => boxes().filter((box) => box.checked).map((box) => box.value);
  const loadsRows = (ctx) => ctx.request?.method === "GET" && ctx.target?.id === "results";
  const taskOf = (tick) => tick.slice(0, tick.lastIndexOf(":"));
  let carried = [];
  let dropped = [];

  // A date passes through other days while it is typed, so its ticks wait until the field is left.
  let waiting = [];
  on("focusout", () => (waiting = []));

  on("htmx:before:swap", ({ detail: { ctx } }) => {
    if (loadsRows(ctx)) carried = [...new Set([...ticked(), ...waiting])];
  });
  on("htmx:after:swap", ({ detail: { ctx } }) => {
    if (!loadsRows(ctx) || !carried.length) return;
    for (const box of boxes()) box.checked = carried.includes(box.value);
    dropped = carried.filter((tick) => !ticked().includes(tick));
    waiting = document.activeElement.type === "date" ? dropped : [];
    document.dispatchEvent(new Event("ticks"));
  });

  on("htmx:config:request", ({ detail: { ctx } }) => {
    if (ctx.sourceElement.id !== "summary") return;
    const shown = [...document.querySelectorAll("#results [data-task-id]")].map((row) => row.dataset.taskId);
    const edited = dropped.map(taskOf).filter((task) => shown.includes(task));
    for (const task of edited) ctx.request.body.append("edited", task);
    if (dropped.length > edited.length) ctx.request.body.set("dropped", dropped.length - edited.length);
    dropped = [];
  });
}
