import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.kit import World

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_configure(config):
    # Workers' thread pools only slow each other. The full run keeps them, since row order can depend on them.
    if config.getoption("markexpr") == "not slow":
        os.environ.update(POLARS_MAX_THREADS="1", OPENBLAS_NUM_THREADS="1")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the real data and baselines in ../shared, which is absent")
    return SHARED


@pytest.fixture
def world(tmp_path):
    return World(tmp_path / "lab")
