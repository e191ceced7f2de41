import shutil

import pytest

from harness import Lab
from harness.ledger.chain import Ledger
from tests.ledger import season
from tests.ledger.authority import Authority
from tests.ledger.labs import Clock


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    """No key, proxy or git setting of whoever runs the tests."""
    monkeypatch.delenv("HARNESS_KEY", raising=False)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def ledger(tmp_path, clock):
    return Ledger.create(tmp_path / "lab", clock)


@pytest.fixture
def authority(tmp_path, clock):
    with Authority(tmp_path / "authority", clock) as serving:
        yield serving


@pytest.fixture(scope="session")
def _played(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("HARNESS_KEY", raising=False)
        lab = season.start_lab(tmp_path_factory.mktemp("played"), Clock())
        lab.freeze("nfl")
        for week in (0, 1):
            season.before_the_games(lab, week)
            season.after_the_games(lab, week)
    return lab


@pytest.fixture
def played(_played, tmp_path):
    """A copy of a lab with no witness, whose newest entry is its final report."""
    root = shutil.copytree(_played.path, tmp_path / "played", ignore=shutil.ignore_patterns(".harness*"))
    return Lab(root, clock=Clock(_played.clock.now))
