// The start button. This script freezes, resends and swaps; the server words and adds up.
// Where htmx cannot run, neither does this, and the button sends the plain form.
if (window.htmx) {
  const PATIENCE = 15000;
  const [summary, results, button, hint, unsettled, outcome] = [
    "summary", "results", "start-button", "hint", "unsettled", "outcome",
  ].map((id) => document.getElementById(id));

  const boxes = () => [...results.querySelectorAll("[name=task]:not([disabled])")];
  const ticked = () => boxes().filter((box) => box.checked).map((box) => box.value);
  const summarized = () => summary.querySelector("[data-selection]").dataset.selection;
  const caughtUp = () => ticked().sort().join() === summarized().trim().split(" ").sort().join();
  const say = (words = "") => (hint.textContent = words);

  let request = null; // The start request, from the click until its answer is definite.
  let loads = 0;

  on("ticks", () => {
    say();
    htmx.trigger(summary, "refresh");
  });
  on("htmx:before:request", (event) => {
    const { ctx } = event.detail;
    if (request) return event.preventDefault();
    if (ctx.target !== results) return;
    ctx.loadsRows = true;
    loads += 1;
  });
  on("htmx:finally:request", ({ detail: { ctx } }) => ctx.loadsRows && (loads -= 1));
  on("htmx:after:swap", ({ detail: { ctx } }) => {
    if (ctx.loadsRows && ctx.target === results) outcome.replaceChildren();
  });

  // Enter in a form presses a button, and browsers differ on which.
  on("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches("#start input")) event.preventDefault();
  });
  on("submit", (event) => event.target.id === "start" && event.preventDefault());

  button.addEventListener("click", (event) => {
    event.preventDefault();
    if (request) return say(unsettled.hidden ? "" : hint.dataset.frozen);
    if (results.querySelector(".not-loaded")) return say(hint.dataset.notLoaded);
    if (!ticked().length) return say(hint.dataset.empty);
    if (loads || document.querySelector("[data-typing], .not-loaded") || !caughtUp()) {
      htmx.trigger(summary, "refresh");
      return say(hint.dataset.behind);
    }
    const fields = new URLSearchParams(new FormData(button.form));
    fields.delete("csrf_token");
    const words = summary.querySelector("strong").textContent;
    const frozen = { url: button.form.action, body: fields.toString(), words };
    visit.keep("start", frozen);
    htmx.trigger(summary, "htmx:abort");
    freeze({ ...frozen });
    send();
  });
  document.getElementById("resend").addEventListener("click", () => send());
  // Only the server can drop it: it may have arrived, or be on its way still.
  document.getElementById("drop").addEventListener("click", () => send("&drop=1"));

  // A reload settles nothing.
  on("DOMContentLoaded", () => {
    const frozen = visit.recall("start");
    if (!frozen) return;
    freeze({ ...frozen });
    summary.querySelector("strong").textContent = frozen.words;
    stayFrozen();
  });

  const freeze = (unanswered) => {
    request = unanswered;
    say();
    if (request) button.setAttribute("aria-disabled", "true");
    else button.removeAttribute("aria-disabled");
    for (const part of document.querySelectorAll("[data-freeze]")) {
      part.toggleAttribute(part.matches("fieldset") ? "disabled" : "inert", Boolean(request));
    }
  };

  const send = async (more = "") => {
    if (!request || request.sending) return;
    request.sending = true;
    const patience = new AbortController();
    const { signal } = patience;
    setTimeout(() => patience.abort(), PATIENCE);
    try {
      const body = new URLSearchParams(request.body + more);
      const headers = { "HX-Request-Type": "partial" };
      const response = await fetchAsReader(request.url, { method: "POST", body, headers, signal });
      if (!response.headers.has("X-Start-Settled")) return stayFrozen(response.status);
      // An answer counts only once all of it has been read.
      await htmx.swap({ text: await response.text(), target: results, sourceElement: button });
    } catch {
      return stayFrozen();
    }
    visit.keep("start", null);
    unsettled.hidden = true;
    document.getElementById("trouble").replaceChildren();
    freeze(null);
    if (!outcome.contains(document.activeElement)) outcome.focus();
  };

  const stayFrozen = (status) => {
    request.sending = false;
    // Once in doubt, a later 401 or 403 says nothing about the first attempt.
    request.unknown ||= status !== 401 && status !== 403;
    for (const line of unsettled.querySelectorAll("[data-when]")) {
      const { when } = line.dataset;
      line.hidden = when === "unknown" ? !request.unknown : when !== String(status);
    }
    outcome.replaceChildren();
    unsettled.hidden = false;
    unsettled.focus();
  };
}
