"""Files that release 0.1.0 sealed are known again. The hashes are that release's own."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

from harness.commands.add import reading_options
from harness.ledger.chain import Ledger
from harness.ledger.files import digest
from harness.ledger.parts import WITHHELD, has_part
from harness.model.tables import COLUMNS
from harness.reading.released import as_released
from harness.reading.source import Reading
from harness.sealing.revisions import place_of
from harness.sealing.seal import seal
from harness.workspace.folder import Workspace
from tests.kit import World

FILES = Path(__file__).parent / "released"
HASHES = json.loads((FILES / "hashes.json").read_bytes())
PICKS = "game,market,outcome,prob,tier\ng1,moneyline,home,0.6,A\n"


class OldLab(World):
    def __init__(self, root, monkeypatch):
        super().__init__(root)
        shutil.copy(FILES / "lab.yaml", root)
        self.monkeypatch = monkeypatch

    @property
    def workspace(self):
        return Workspace(self.root, lambda: self.now)

    def write_file(self, text, name="picks.csv"):
        (self.root / name).write_text(text, "utf-8")
        return self.root / name

    def seal_as_released(self, file, format="tables", change=dict, withhold=False, feed=None, **options):
        workspace, append = self.workspace, Ledger.append
        [tables] = as_released(file, format, reading_options(workspace, **options))
        tables = {
            table: pl.concat([pl.DataFrame(schema=COLUMNS[table]), rows], how="diagonal_relaxed")
            for table, rows in tables.items()
        }
        place = None if feed else place_of(workspace, file)
        old = Reading(
            file.name, digest(file.read_bytes()), format, change(tables), None, withhold, [], [], place
        )

        def unmarked(ledger, kind, data, *files):
            return append(ledger, kind, {key: data[key] for key in data if key != "reading"}, *files)

        with self.monkeypatch.context() as patch:
            patch.setattr(Ledger, "append", unmarked)
            seal(workspace, [old], feed=feed)
        return self.workspace.ledger.head

    def added(self, file, **options):
        result = self.lab.add(file, **options)
        return result["batches"][0]["new"], " ".join(result["warnings"])

    def holds(self, batch):
        return all(has_part(self.workspace.ledger, part["sha256"], True) for part in batch.data["parts"])


@pytest.fixture
def old(tmp_path, monkeypatch):
    monkeypatch.delenv("HARNESS_KEY", raising=False)
    return OldLab(tmp_path, monkeypatch)


@pytest.mark.parametrize("name", HASHES)
def test_a_withheld_batch_is_restored_and_nothing_is_sealed(old, name):
    batch = old.seal_as_released(FILES / name, HASHES[name]["format"], withhold=True)
    assert {part["table"]: part["sha256"] for part in batch.data["parts"]} == HASHES[name]["parts"]
    shutil.rmtree(old.root / WITHHELD)
    [told] = old.lab.add(FILES / name)["batches"]
    assert (told["new"], told["entry"], old.workspace.ledger.head.n) == (False, batch.n, batch.n)
    assert told["rows"] == {part["table"]: part["rows"] for part in batch.data["parts"]}
    assert old.holds(batch)


def test_todays_fuller_reading_is_offered_and_sealed_on_request(old):
    file = FILES / "squiggle-tips.csv"
    old.seal_as_released(file, "squiggle-tips")
    new, warning = old.added(file)
    assert not new
    assert "holds more" in warning
    assert old.added(file, again=True) == (True, "")
    assert old.added(file) == (False, "")


def test_another_forecasters_reading_restores_nothing_and_is_sealed_only_in_the_open(old):
    file = old.write_file(PICKS)
    old.seal_as_released(file, forecaster="ann")
    assert old.added(file, forecaster="bo") == (True, "")
    file = old.write_file(PICKS.replace("0.6", "0.7"), "other.csv")
    batch = old.seal_as_released(file, withhold=True, forecaster="ann")
    shutil.rmtree(old.root / WITHHELD)
    new, warning = old.added(file, forecaster="bo")
    assert (new, old.holds(batch)) == (False, False)
    assert "could not be restored" in warning


def test_an_open_batch_that_cannot_be_rebuilt_is_still_not_sealed_twice(old):
    file = old.write_file(PICKS)

    def otherwise(tables):
        return {"forecasts": tables["forecasts"].with_columns(prob=0.5)}

    old.seal_as_released(file, change=otherwise, forecaster="ann")
    new, warning = old.added(file, forecaster="ann")
    assert not new
    assert "--replaces" in warning


def test_a_file_that_was_revised_and_changed_back_is_sealed(old):
    old.seal_as_released(old.write_file(PICKS), forecaster="ann")
    assert old.added(old.write_file(PICKS.replace("0.6", "0.7")), forecaster="ann")[0]
    assert old.added(old.write_file(PICKS), forecaster="ann")[0]


def test_a_folders_file_gives_only_the_rows_that_changed(old):
    (old.root / "inbox").mkdir()
    old.write_file("feeds: [{kind: folder, forecaster: ann}]", "lab.yaml")
    [feed] = old.workspace.settings.feeds
    old.monkeypatch.setattr("harness.feeds.files.SETTLING", 0)
    text = PICKS + "g2,moneyline,home,0.5,B\n"
    batch = old.seal_as_released(old.write_file(text, "inbox/picks.csv"), feed=feed.label, forecaster="ann")
    old.lab.collect()
    assert old.workspace.ledger.head.n == batch.n
    old.write_file(text.replace("0.5", "0.55") + "g3,moneyline,home,0.4,A\n", "inbox/picks.csv")
    old.lab.collect()
    assert [part["rows"] for part in old.workspace.ledger.head.data["parts"]] == [2]
