// Leaving a form with unsaved typing asks first. Back or a reload brings it back, with the ticks.
// Only what was changed is kept, so the other fields show what is saved now.
// Browsers write the history to disk, so of a private field it keeps only that it was typed in.
{
  const NEVER_KEPT = ["hidden", "password", "file", "submit", "button", "fieldset"];
  const forms = () => [...document.querySelectorAll("form[method=post]")];
  const fieldsOf = (form) =>
    [...form.elements].filter((field) => field.name && !NEVER_KEPT.includes(field.type));
  const isTick = (field) => field.type === "checkbox" || field.type === "radio";
  // Long text is where addresses, pasted sheets and a command's arguments go.
  const isPrivate = (field) => field.type === "textarea" || /^(ship_to|customer|note|reason|spec)\b/.test(field.name);
  const keyOf = (form) => form.querySelector("[name=key], [name=create_key]");
  const nameOf = (form) => form.getAttribute("action").split("?")[0];
  // A row's tick has the row's version in its value, so a row that has changed is not ticked again.
  const idOf = (field) => [nameOf(field.form), field.name, isTick(field) ? field.value : ""].join(" ");
  const valueOf = (field) => (isTick(field) ? field.checked : field.value);

  // After a refusal a field's default is what was typed, and data-saved has what is saved.
  // A row starts unticked, unless it has data-preset.
  function savedIn(field) {
    if (isTick(field)) return "preset" in field.dataset || (field.defaultChecked && !field.closest("tbody"));
    if ("saved" in field.dataset) return field.dataset.saved;
    if (!field.options) return field.defaultValue;
    return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0])?.value;
  }

  const [touched, retyped] = [new WeakSet(), new WeakSet()];
  const typedIn = (form) =>
    fieldsOf(form).filter((field) => {
      const mayDiffer = isTick(field) || touched.has(field) || "saved" in field.dataset;
      return mayDiffer && valueOf(field) !== savedIn(field);
    });

  // For each form that was sent and not changed since, by its name, the key that it went with.
  let sent = {};
  let keeping;
  const lost = new Map(); // The private fields that are still to be typed again, with their notes.

  function keep() {
    clearTimeout(keeping);
    const change = (field) => (isPrivate(field) ? null : [savedIn(field), valueOf(field)]);
    const typed = [...forms().flatMap(typedIn), ...lost.keys()].map((field) => [idOf(field), change(field)]);
    const worthKeeping = typed.length || Object.keys(sent).length || visit.recall("typing");
    if (worthKeeping) visit.keep("typing", { typed: Object.fromEntries(typed), sent });
  }
  // Safari refuses more than a hundred changes to the history in half a minute.
  function keepSoon() {
    clearTimeout(keeping);
    keeping = setTimeout(keep, 400);
  }

  function restore(form, typed) {
    const wasSent = nameOf(form) in sent;
    for (const field of fieldsOf(form).filter((each) => idOf(each) in typed && !each.disabled)) {
      if (isPrivate(field)) {
        // Such a form now shows what was saved, or has gone on to the next sale.
        const isSaved = wasSent && (form.elements.version ?? form.elements.sale);
        if (!isSaved && !("saved" in field.dataset && field.value)) lost.set(field, note(field, document.body.dataset.notKept));
        continue;
      }
      const [saved, value] = typed[idOf(field)];
      const overtaken = saved !== savedIn(field) && value !== savedIn(field);
      if (overtaken && wasSent) continue;
      if (overtaken) note(field, `${document.body.dataset.savedMeanwhile} ${savedIn(field) || "—"}`);
      field[isTick(field) ? "checked" : "value"] = value;
      touched.add(field);
      if (!wasSent) field.closest("details")?.setAttribute("open", "");
    }
    // Sent again as it was, it is the same act. A copy is one even though nothing was typed.
    const key = keyOf(form);
    const hasContent = key?.name === "create_key" || typedIn(form).some((field) => !isTick(field));
    if (!wasSent || !key || !hasContent) return;
    key.dataset.fresh = key.value;
    key.value = sent[nameOf(form)];
  }

  function note(field, words) {
    const added = Object.assign(document.createElement("small"), { id: `${field.id}-note`, className: "lacks", textContent: words });
    field.after(added);
    field.setAttribute("aria-describedby", `${added.id} ${field.getAttribute("aria-describedby") ?? ""}`);
    return added;
  }

  on("DOMContentLoaded", () => {
    const kept = visit.recall("typing");
    if (!kept) return keep(); // What a refused form shows, for when its address is loaded again.
    sent = kept.sent;
    for (const form of forms()) restore(form, kept.typed);
    if (!document.querySelector("tbody input:checked")) return;
    window.htmx?.process(document.body); // It must be listening, for totals to follow the ticks.
    document.dispatchEvent(new Event("ticks"));
  });

  on("input", ({ target }) => {
    if (!target.form?.matches("[method=post]")) return;
    touched.add(target);
    if (lost.has(target)) retyped.add(target);
    lost.get(target)?.replaceChildren();
    lost.delete(target);
    delete sent[nameOf(target.form)];
    const key = keyOf(target.form);
    // Typing a private field again makes no other act of it.
    if (key?.dataset.fresh && !retyped.has(target)) key.value = key.dataset.fresh;
    keepSoon();
  });
  on("ticks", keepSoon);
  on("htmx:after:swap", keepSoon);
  addEventListener("hashchange", keepSoon);
  on("visibilitychange", keep);
  document.addEventListener("click", ({ target }) => target.closest("a") && keep(), { capture: true });

  // On the window, so that it comes after whatever may stop the form.
  addEventListener("submit", ({ target, defaultPrevented }) => {
    if (!defaultPrevented && target.matches("[method=post]")) sent[nameOf(target)] = keyOf(target)?.value ?? "";
    keep();
  });

  addEventListener("beforeunload", (event) => {
    keep();
    // Ticks are quickly made again, and a browser fills in a sign-in by itself.
    const guarded = forms().filter((form) => !(nameOf(form) in sent) && !form.querySelector("[type=password]"));
    if (guarded.flatMap(typedIn).every(isTick)) return;
    event.preventDefault();
    event.returnValue = true;
  });
}
