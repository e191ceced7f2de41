import shutil

import pytest

from harness import Lab
from tests.site import labs


@pytest.fixture(scope="session")
def full(tmp_path_factory):
    """A published lab with every kind of page. Tests that change anything use `lab`."""
    lab = labs.full_lab(tmp_path_factory.mktemp("site") / "lab")
    lab.publish()
    return lab


@pytest.fixture
def lab(full, tmp_path):
    return Lab(shutil.copytree(full.path, tmp_path / "lab"), labs.Clock(full.clock.now))
