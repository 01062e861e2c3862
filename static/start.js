// The start button. This script freezes, resends and swaps; the server words and adds up.
{
  const on = (type, listener) => document.addEventListener(type, listener);
  const [summary, results, button, hint, unsettled] = [
    "summary", "results", "start-button", "hint", "unsettled",
  ].map((id) => document.getElementById(id));

  const boxes = () => [...results.querySelectorAll("[name=task]:not([disabled])")];
  const ticked = () => boxes().filter((box) => box.checked).map((box) => box.value);
  const summarized = () => summary.querySelector("[data-selection]").dataset.selection;
  const caughtUp = () => ticked().sort().join() === summarized().trim().split(" ").sort().join();
  const say = (words = "") => (hint.textContent = words);

  let request = null; // The start request, from the click until its answer is definite.
  let loads = 0;
  let carried = [];
  let dropped = 0;

  on("ticks", () => {
    say();
    htmx.trigger(summary, "refresh");
  });
  on("htmx:config:request", ({ detail: { ctx } }) => {
    if (ctx.sourceElement === summary && dropped) ctx.request.body.set("dropped", dropped);
    dropped = 0;
  });
  on("htmx:before:request", (event) => {
    const { ctx } = event.detail;
    if (request) return event.preventDefault();
    if (ctx.target !== results) return;
    ctx.loadsRows = true;
    loads += 1;
  });
  on("htmx:finally:request", ({ detail: { ctx } }) => ctx.loadsRows && (loads -= 1));

  // Ticks stay on the rows that are still shown, unchanged. The others leave the selection.
  on("htmx:before:swap", ({ detail: { ctx } }) => ctx.loadsRows && (carried = ticked()));
  on("htmx:after:swap", ({ detail: { ctx } }) => {
    if (!ctx.loadsRows || ctx.target !== results) return;
    document.getElementById("outcome").replaceChildren();
    if (!carried.length) return;
    for (const box of boxes()) box.checked = carried.includes(box.value);
    dropped = carried.length - ticked().length;
    document.dispatchEvent(new Event("ticks"));
  });

  // Enter in a form presses a button, and browsers differ on which.
  on("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches("#start input")) event.preventDefault();
  });
  on("submit", (event) => {
    const form = event.target;
    if (form.id !== "start") return;
    event.preventDefault();
    if (event.submitter !== button) return;
    if (request) return say(unsettled.hidden ? "" : hint.dataset.frozen);
    if (!ticked().length) return say(hint.dataset.empty);
    if (loads || document.querySelector("[data-typing]") || !caughtUp()) {
      htmx.trigger(summary, "refresh");
      return say(hint.dataset.behind);
    }
    const fields = new URLSearchParams(new FormData(form));
    const token = fields.get("csrf_token");
    fields.delete("csrf_token");
    request = { url: form.action, body: fields.toString(), token };
    htmx.trigger(summary, "htmx:abort");
    freeze(true);
    send();
  });
  document.getElementById("resend").addEventListener("click", () => send({ again: true }));

  function freeze(frozen) {
    say();
    button.ariaDisabled = frozen ? "true" : null;
    for (const part of document.querySelectorAll("[data-freeze]")) {
      part[part.matches("fieldset") ? "disabled" : "inert"] = frozen;
    }
  }

  async function send({ again = false } = {}) {
    if (request.sending) return;
    request.sending = true;
    const signal = AbortSignal.timeout(15000);
    let response;
    try {
      if (again) {
        // The administrator may have signed in anew since the page was made.
        const headers = { Accept: "application/json" };
        response = await fetch(unsettled.dataset.tokenUrl, { headers, signal });
        if (!response.ok) return stayFrozen(response.status);
        request.token = (await response.json()).csrf_token;
        for (const field of document.getElementsByName("csrf_token")) field.value = request.token;
      }
      response = await fetch(request.url, {
        method: "POST",
        body: request.body,
        signal,
        headers: {
          "Content-Type": "application/x-www-form-urlencoded",
          "HX-Request-Type": "partial",
          "X-CSRFToken": request.token,
        },
      });
      if (!response.headers.has("X-Start-Settled")) return stayFrozen(response.status);
      // An answer counts only once all of it has been read.
      await htmx.swap({ text: await response.text(), target: results, sourceElement: button });
    } catch {
      return stayFrozen();
    }
    request = null;
    unsettled.hidden = true;
    freeze(false);
    const outcome = document.getElementById("outcome");
    if (!outcome.contains(document.activeElement)) outcome.focus();
  }

  function stayFrozen(status) {
    request.sending = false;
    // Once in doubt, a later 401 or 403 says nothing about the first attempt.
    request.unknown ||= status !== 401 && status !== 403;
    for (const line of unsettled.querySelectorAll("[data-when]")) {
      const { when } = line.dataset;
      line.hidden = when === "unknown" ? !request.unknown : when !== String(status);
    }
    document.getElementById("outcome").replaceChildren();
    unsettled.hidden = false;
    unsettled.focus();
  }
}
