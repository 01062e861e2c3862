"""Reading the preview's form."""

import re
from dataclasses import replace

from flask import request

from models.imports import kinds
from models.imports.choices import BLANK_REFERENCES, HIDDEN_ROWS, Choices


def of_form(before: Choices) -> Choices:
    """Each answer is about what the page showed. Those that another change outdates are dropped."""
    form = request.form
    if "sheet_shown" not in form:
        return before
    # The answers about a list of orders or of products would mean nothing for another kind.
    shown_kind = "" if form.get("kind_shown") in kinds.TO_BUY else form.get("kind_shown", "")
    choices = Choices(
        kind=_changed("kind") or before.kind or shown_kind,
        encoding=_changed("encoding") or before.encoding,
        sheet=form.get("sheet", ""),
        store=_store(before.store),
    )
    if _changed("sheet"):
        return choices
    header_row = _changed("header_row").strip()
    if re.fullmatch("[0-9]{1,7}", header_row):
        choices = replace(choices, header_row=int(header_row))
        if header_row != form.get("header_row_found"):
            return choices
    else:
        choices = replace(choices, header_row=before.header_row)
    if _changed("kind"):
        return choices
    # A column that still has the meaning that was guessed has not been answered.
    guessed = form.get("guessed", "").split()
    shown = set(_rows("row"))
    return replace(
        choices,
        columns={
            name: meaning
            for name, meaning in form.items()
            if name[:1] == "@" and meaning and f"{name}={meaning}" not in guessed
        },
        statuses=_prefixed("status:"),
        splits=_prefixed("split:"),
        values={name: form[name] for name in kinds.GIVEN if form.get(name, "").strip()},
        blank_references=_one_of("blank_references", BLANK_REFERENCES),
        hidden_rows=_one_of("hidden_rows", HIDDEN_ROWS),
        left_out=sorted({*before.left_out} - shown | {*_rows("leave_out")}),
        brought_back=sorted({*before.brought_back} - shown | {*_rows("bring_back")}),
        again_rows=sorted({*before.again_rows} - shown | {*_rows("again_row")}),
        again="again" in form,
    )


def _store(before: str) -> str:
    """Of the list and the field for a new name, the one that was touched counts."""
    typed, picked = request.form.get("new_store", "").strip(), request.form.get("store", "")
    if typed and typed != before:
        return typed
    if picked != request.form.get("store_shown", ""):
        return picked
    return typed or before * before.startswith("#")


def _changed(name: str) -> str:
    value = request.form.get(name, "")
    return "" if value == request.form.get(f"{name}_shown") else value


def _prefixed(prefix: str) -> dict[str, str]:
    given = (each for each in request.form.items() if each[0].startswith(prefix) and each[1])
    return {name.removeprefix(prefix): value for name, value in given}


def _rows(name: str) -> list[int]:
    return [int(row) for row in re.findall("[0-9]{1,7}", " ".join(request.form.getlist(name)))]


def _one_of(name: str, options: tuple[str, ...]) -> str:
    return request.form[name] if request.form.get(name) in options else ""
