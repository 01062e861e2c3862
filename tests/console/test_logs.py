import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.console import logs, proof_files
from tests.support.shop import key

pytestmark = pytest.mark.sqlite_only


def written(chunks):
    run_id = key()
    os.close(logs.create(run_id))
    writer = logs.Writer(run_id)
    for chunk in chunks:
        writer.write(chunk)
    writer.write(b"", final=True)
    return run_id


def in_chunks(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


@given(output=st.binary() | st.text().map(str.encode), chunk=st.integers(1, 9))
def test_any_output_reads_back_in_pieces_of_whole_characters(shop, monkeypatch, output, chunk):
    monkeypatch.setattr(logs, "PIECE", 5)
    run_id = written(in_chunks(output, chunk))
    pieces = [logs.read(run_id, 0)]
    while pieces[-1].next_offset < pieces[-1].size:
        pieces.append(logs.read(run_id, pieces[-1].next_offset))
    assert "".join(piece.text for piece in pieces) == output.decode(errors="replace")


def test_an_offset_inside_a_character_or_past_the_end_splits_nothing(shop):
    run_id = written(["连衣裙".encode()])
    assert logs.read(run_id, 1)[:3] == ("衣裙", 3, 9)
    assert logs.read(run_id, 10**18)[:3] == ("", 9, 9)


@pytest.mark.parametrize("chunk", [1, 3, 20, 1000])
def test_a_proof_is_masked_however_it_is_split(shop, chunk):
    output = f"前{proof_files.new_proof()} {proof_files.new_proof()}后bgp".encode()
    masked = "bgproof_" + "*" * 43
    assert logs.read(written(in_chunks(output, chunk)), 0).text == f"前{masked} {masked}后bgp"


def test_output_that_the_disk_refuses_becomes_a_gap(shop):
    run_id = written([])
    writer, folder = logs.Writer(run_id), logs.folder_of(run_id)
    writer.write(b"before")
    away = folder.rename(folder.with_name("away"))
    writer.write(b"lost")
    away.rename(folder)
    writer.write(b"after")
    assert logs.read(run_id, 0) == ("before", 0, 6, 15, 4, False)
    assert logs.read(run_id, 6) == ("after", 10, 15, 15, 4, False)
