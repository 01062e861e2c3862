// What every page shares. Each page works without it.
document.documentElement.classList.add("js");

{
  const on = (type, listener) => document.addEventListener(type, listener);

  // Live filters. Nothing is searched in the middle of Pinyin composition.
  let typing;
  const settle = () => {
    clearTimeout(typing);
    document.querySelector("[data-live-filter]")?.removeAttribute("data-typing");
  };
  const changed = ({ target, isComposing }) => {
    const form = target.closest("[data-live-filter]");
    if (!form) return;
    settle();
    form.setAttribute("data-typing", "");
    if (!isComposing) typing = setTimeout(() => form.requestSubmit(), 250);
  };
  on("input", changed);
  on("compositionend", changed);
  on("submit", ({ target }) => target.matches("[data-live-filter]") && settle());

  on("click", (event) => {
    const link = event.target.closest("[data-set-filter]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const field = document.getElementById(link.dataset.setFilter);
    field.value = link.dataset.value;
    field.form.requestSubmit();
  });

  on("htmx:config:request", ({ detail: { ctx } }) => {
    if (!ctx.sourceElement.matches("[data-live-filter]")) return;
    for (const [name, value] of [...ctx.request.body]) if (!value) ctx.request.body.delete(name);
  });

  on("htmx:after:swap", ({ detail: { ctx } }) => {
    for (const field of document.querySelectorAll("[data-live-filter] [id]")) {
      const error = document.getElementById(`${field.id}-error`);
      field.ariaInvalid = error && "true";
      if (error) field.setAttribute("aria-describedby", error.id);
      else field.removeAttribute("aria-describedby");
    }
    const next = ctx.thenFocus && document.querySelector(ctx.thenFocus);
    next?.focus();
    next?.scrollIntoView();
  });

  // The header's menu closes as menus do.
  const openMenu = () => document.querySelector(".menu[open]");
  on("click", ({ target }) => target.closest(".menu") || openMenu()?.removeAttribute("open"));
  on("keydown", ({ key }) => {
    if (key !== "Escape") return;
    openMenu()?.firstElementChild.focus();
    openMenu()?.removeAttribute("open");
  });

  // A long table's headings stay just under the action bar, which grows when it has more to say.
  on("DOMContentLoaded", () => {
    const bar = document.querySelector(".bar");
    const note = () => document.body.style.setProperty("--bar", `${bar.offsetHeight}px`);
    if (bar) new ResizeObserver(note).observe(bar);
  });

  // A failed load must never look like a result.
  const trouble = () => document.getElementById("trouble");
  const unanswered = () => {
    trouble().textContent = trouble().dataset.offline;
    trouble().className = "banner danger";
  };
  on("htmx:error", unanswered);
  on("htmx:after:request", (event) => {
    const { ctx } = event.detail;
    ctx.thenFocus = ctx.sourceElement.dataset.thenFocus;
    // Without an id the answer is a proxy's own page, which has no place in ours.
    if (!ctx.response.headers.has("X-Request-Id")) {
      event.preventDefault();
      return unanswered();
    }
    trouble().replaceChildren();
    trouble().className = "";
  });
}
