// What every page shares. Each page works without it. All scripts run on Safari 15 and Chromium 90.
document.documentElement.classList.add("js");

// Listens on the document, so that it outlasts swaps.
const on = (type, listener) => document.addEventListener(type, listener);

// What a page keeps in its own entry of the tab's history, for a reload and for Back.
const visit = {
  address: () => location.pathname + location.search,
  // Whoever signs in next in this tab gets nothing of it.
  mine: () => (history.state?.reader === document.body.dataset.reader ? history.state : {}),
  recall: (name) => visit.mine()?.[name],
  keep(name, value) {
    if (visit.address() !== visit.shown) return; // Back has already moved on to another entry.
    // htmx replaces a state that lacks its mark.
    const marks = { htmx: true, reader: document.body.dataset.reader };
    history.replaceState({ ...visit.mine(), ...marks, [name]: value }, "");
  },
};
visit.shown = visit.address();

on("DOMContentLoaded", () => {
  // Without htmx the plain forms must do, so their buttons come back.
  if (!window.htmx) document.documentElement.classList.remove("js");
  // A refused form is shown at the address that it was sent to, which only takes forms.
  const { address } = document.body.dataset;
  if (address) history.replaceState(history.state, "", address);
  visit.shown = visit.address();
  // Older browsers give autofocus to fields only.
  if (document.activeElement === document.body) document.querySelector("[autofocus]")?.focus();
});

on("htmx:after:history:update", () => (visit.shown = visit.address()));
// Back from a link within the page is no new page.
on("htmx:before:history:restore", (event) => {
  if (visit.address() === visit.shown) event.preventDefault();
});

// Filters change the address after the page was made.
on("click", ({ target }) => {
  const link = target.closest("a[lang]");
  if (!link || !document.querySelector("[data-live-filter]")) return;
  const address = new URL(link.href);
  address.searchParams.set("next", visit.address());
  link.href = address;
});

// A second click. The server gives it the first one's answer, but another server could not.
{
  let last = {};
  let button;
  on("click", ({ target }) => (button = target.closest("button")));
  on("input", () => (last = {}));
  document.addEventListener("submit", (event) => {
    if (!event.target.elements._once) return;
    const same = last.form === event.target && last.button === button;
    if (same && event.timeStamp - last.at < 1000) return event.preventDefault();
    last = { form: event.target, button, at: event.timeStamp };
  }, { capture: true });
  // One that lands on the answer leaves the focus there.
  on("mousedown", (event) => event.target.matches(".shield") && event.preventDefault());
}

// The header's menu closes as menus do.
{
  const openMenu = () => document.querySelector(".menu[open]");
  on("click", ({ target }) => target.closest(".menu") || openMenu()?.removeAttribute("open"));
  on("keydown", ({ key }) => {
    if (key !== "Escape") return;
    openMenu()?.firstElementChild.focus();
    openMenu()?.removeAttribute("open");
  });
}

// A long table's headings stay just under the action bar, which grows when it has more to say.
on("DOMContentLoaded", () => {
  const bar = document.querySelector(".bar");
  const note = () => document.body.style.setProperty("--bar", `${bar.offsetHeight}px`);
  if (bar) new ResizeObserver(note).observe(bar);
});

// Signing in again in another tab ends this page's CSRF token. A request that is refused for it has
// changed nothing, so it goes again with the new one, unless someone else has signed in.
async function fetchAsReader(url, request) {
  const tokens = [...document.getElementsByName("csrf_token")];
  const send = () => fetch(url, { ...request, headers: { ...request.headers, "X-CSRFToken": tokens[0].value } });
  if (request.method !== "POST") return fetch(url, request);
  request.body.delete("csrf_token");
  const response = await send();
  if (response.status !== 403) return response;
  const { tokenUrl, reader } = document.body.dataset;
  const session = await (await fetch(tokenUrl, { headers: { Accept: "application/json" }, signal: request.signal })).json();
  if (session.username !== reader) return response;
  for (const field of tokens) field.value = session.csrf_token;
  return send();
}
on("htmx:config:request", ({ detail: { ctx } }) => (ctx.fetch = fetchAsReader));

// A failed load must never look like a result. A note hides the part until that part has loaded.
{
  const trouble = () => document.getElementById("trouble");
  const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
  const notes = () => [...document.querySelectorAll(".not-loaded")];

  function failed({ part, sourceElement, sourceEvent }) {
    if (sourceElement.matches("[hx-trigger^=every]")) return; // It asks again by itself.
    part.querySelector(".not-loaded")?.remove();
    const note = copyOf("not-loaded");
    note.retry = () => sourceEvent.target.dispatchEvent(new Event(sourceEvent.type, { cancelable: true }));
    note.querySelector("button").addEventListener("click", () => {
      part.tabIndex = -1;
      part.focus();
      note.retry();
    });
    part.prepend(note);
  }
  function unanswered(ctx) {
    trouble().replaceChildren(copyOf("unanswered"));
    if (ctx?.part) failed(ctx);
  }

  on("htmx:before:request", ({ detail: { ctx } }) => Object.assign(ctx, { part: ctx.target, began: Date.now() }));
  on("htmx:error", ({ detail: { ctx } }) => unanswered(ctx));
  on("htmx:after:request", (event) => {
    const { ctx } = event.detail;
    // Without an id the answer is a proxy's own page, which has no place in ours.
    if (!ctx.response.headers.has("X-Request-Id")) {
      event.preventDefault();
      unanswered(ctx);
    } else if (ctx.response.headers.get("HX-Retarget") === "#trouble") {
      failed(ctx);
    } else if (notes().every((note) => ctx.part.contains(note))) {
      trouble().replaceChildren();
    }
  });
  // Older browsers do not tell htmx that a request was aborted for taking too long.
  on("htmx:finally:request", ({ detail: { ctx } }) => {
    if (ctx.request.signal.aborted && Date.now() - ctx.began >= htmx.config.defaultTimeout) unanswered(ctx);
  });
  // The reader may be back from signing in, in another tab.
  on("visibilitychange", () => document.hidden || notes().forEach((note) => note.retry()));
}
