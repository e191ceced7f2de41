import pytest

from harness.ledger.chain import Ledger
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
