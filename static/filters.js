// Filters that apply as they are typed.
{
  let typing;
  const settle = () => {
    clearTimeout(typing);
    document.querySelector("[data-live-filter]")?.removeAttribute("data-typing");
  };
  // The form's own button, as older browsers have no requestSubmit.
  const apply = (form) => form.querySelector("button.without-js").click();
  // On the way to 2026, a date's year is 0002, 0020 and 0202.
  const unfinished = (field) =>
    field.type === "date" && (field.validity.badInput || field.value.startsWith("0"));

  const changed = ({ target, isComposing }) => {
    const form = target.closest("[data-live-filter]");
    if (!form || !window.htmx) return;
    settle();
    if (unfinished(target)) return;
    form.setAttribute("data-typing", "");
    // Nothing is searched in the middle of Pinyin composition.
    if (!isComposing) typing = setTimeout(() => apply(form), 250);
  };
  on("input", changed);
  on("compositionend", changed);
  on("submit", ({ target }) => target.matches("[data-live-filter]") && settle());

  on("click", (event) => {
    const link = event.target.closest("[data-set-filter]");
    if (!link || !window.htmx || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const field = document.getElementById(link.dataset.setFilter);
    field.value = link.dataset.value;
    apply(field.form);
  });

  on("htmx:config:request", ({ detail: { ctx } }) => {
    ctx.thenFocus = ctx.sourceElement.dataset.thenFocus;
    if (!ctx.sourceElement.matches("[data-live-filter]")) return;
    for (const [name, value] of [...ctx.request.body]) if (!value) ctx.request.body.delete(name);
  });

  on("htmx:after:swap", ({ detail: { ctx } }) => {
    for (const field of document.querySelectorAll("[data-live-filter] [id]")) {
      const error = document.getElementById(`${field.id}-error`);
      const notes = { "aria-invalid": "true", "aria-describedby": error?.id };
      for (const [name, value] of Object.entries(notes)) {
        if (error) field.setAttribute(name, value);
        else field.removeAttribute(name);
      }
    }
    const next = ctx.thenFocus && document.querySelector(ctx.thenFocus);
    next?.focus();
    next?.scrollIntoView();
  });
}
