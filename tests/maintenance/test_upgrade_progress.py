"""This also keeps the benchmark's data set in working order."""

import pytest

from models import installation, migrations
from models.maintenance import checking
from tests.benchmarks import dataset, released

pytestmark = pytest.mark.sqlite_only


@pytest.mark.parametrize("many", [True, False])
def test_only_a_long_upgrade_says_how_far_it_has_got(tmp_path, monkeypatch, capsys, many):
    dataset.write(source := tmp_path / "tasks.csv", 1000, seed=1)
    released.write(source, tmp_path / "data")
    monkeypatch.setattr(migrations, "_MANY_TASKS", 1000 if many else 1001)
    installation.open_folder(tmp_path / "data", {})
    said = capsys.readouterr().err
    for stage in ("backing it up", "step 1 of", "1,000 of 1,000 tasks", "checking"):
        assert (stage in said) == many
    assert checking.faults() == []
    installation.close()
