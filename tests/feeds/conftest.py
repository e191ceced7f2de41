import pytest

from tests.feeds.labs import make_lab
from tests.feeds.publishers import KEY, serving


@pytest.fixture
def publisher(monkeypatch):
    monkeypatch.setenv("ODDS_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("HARNESS_KEY", "HARNESS_EPHEMERAL"):
        monkeypatch.delenv(name, raising=False)
    with serving() as served:
        yield served


@pytest.fixture
def lab(tmp_path):
    return make_lab(tmp_path / "lab")
