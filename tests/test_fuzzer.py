"""The fuzzer reaches each reader, and keeps what fails."""

import random

import fuzz
import pytest


@pytest.mark.slow
@pytest.mark.parametrize("reader", "jsonfeed opml llms html xlsx parquet map site page".split())
def test_mutated_seeds_reach_their_reader(reader):
    check, choose = fuzz.CHECKS[reader], random.Random(1)
    assert all(map(check, fuzz.seeds_for(reader)))
    assert sum(check(fuzz.mutate_for(reader, choose)) for _ in range(30)) >= 3


def test_a_failing_input_is_saved(folder, monkeypatch):
    tried = []
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    monkeypatch.setattr("fuzz.monotonic", iter(range(9)).__next__)
    monkeypatch.setitem(fuzz.CHECKS, "llms", lambda data: tried.append(data) + 1)
    assert fuzz.one_reader(3, "llms") == 1
    assert [path.read_bytes() for path in folder.glob("*/failure-*")] == tried[:1]
