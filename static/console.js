// The console's ticket and run pages. Both work without this.
{
  // A ticket knows when it expires, so nothing has to ask the server.
  const ticket = document.getElementById("ticket");
  const expire = () => {
    const expired = document.getElementById("expired");
    document.getElementById("refusal")?.remove();
    ticket.remove();
    expired.hidden = false;
    expired.querySelector("[role=status]").focus();
  };
  if (ticket) setTimeout(expire, Number(ticket.dataset.expiresIn));
}

// New output is added after the old. The log follows it unless its reader is busy with the old.
{
  const MOST_CHARACTERS = 200_000;
  const log = document.getElementById("log");
  let following = log?.hasAttribute("data-tail");

  const follow = () => {
    if (!following) return;
    const text = log.firstElementChild;
    while (text.textContent.length > MOST_CHARACTERS) text.firstChild.remove();
    log.scrollTop = log.scrollHeight;
  };
  follow();

  on("htmx:before:swap", () => {
    const selection = getSelection();
    const selecting = !selection.isCollapsed && selection.containsNode(log, true);
    following = !selecting && log.scrollHeight - log.scrollTop - log.clientHeight < 8;
  });
  on("htmx:after:swap", ({ detail: { ctx } }) => {
    follow();
    // Once a run may no longer be read, asking again would only repeat the alert every second.
    if ([401, 403, 404].includes(ctx.response.status)) document.getElementById("follow")?.remove();
  });
}
