// A buyer's turn: copy the address in one tap, and come back to the field that is next.
{
  // `navigator.clipboard` is missing on plain HTTP, and refused inside WeChat. This works on both.
  const copy = (element) => {
    getSelection().selectAllChildren(element);
    const copied = document.execCommand("copy");
    if (copied) getSelection().removeAllRanges();
    return copied;
  };

  document.addEventListener("click", ({ target }) => {
    const { copy: source, copied, notCopied, thenType } = target.dataset;
    if (source) {
      const done = copy(document.getElementById(source));
      target.classList.toggle("done", done);
      target.textContent = done ? copied : notCopied;
      document.getElementById("announcer").textContent = target.textContent;
    }
    if (thenType) document.getElementById(thenType)?.focus({ preventScroll: true });
  });
}
