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

  // Once a run may no longer be read, asking again would only repeat the alert every second.
  document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
    if ([401, 403, 404].includes(ctx.response.status)) document.getElementById("follow")?.remove();
  });
}
