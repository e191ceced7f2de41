import json
import shutil
import subprocess
from types import SimpleNamespace

import pytest
import yaml

from harness.commands import workflow
from harness.commands.workflow import install_source, write_workflow
from harness.errors import InputError

GIT = {"vcs_info": {"vcs": "git", "commit_id": "abc123"}}


@pytest.fixture
def installed(monkeypatch):
    def installed(origin):
        distribution = SimpleNamespace(read_text=lambda _: origin and json.dumps(origin))
        monkeypatch.setattr(workflow.metadata, "distribution", lambda _: distribution)

    return installed


def steps(root):
    listed = yaml.safe_load(write_workflow(root).read_bytes())["jobs"]["run"]["steps"]
    return {step.get("name", step.get("uses")): step for step in listed}


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        (
            {"url": "https://me:token@example.org/lab/fh.git", **GIT},
            "git+https://example.org/lab/fh.git@abc123",
        ),
        ({"url": "ssh://git@example.org:2222/fh", **GIT}, "git+https://example.org/fh@abc123"),
        (
            {"url": "https://example.org/fh", "subdirectory": "py", **GIT},
            "git+https://example.org/fh@abc123#subdirectory=py",
        ),
        (
            {"url": "https://example.org/fh.whl?token=secret", "archive_info": {}},
            "https://example.org/fh.whl",
        ),
        ({"url": "https://example.org/it's.whl", "archive_info": {}}, None),
        ({"url": "file:///home/me/fh", **GIT}, None),
        (None, None),
    ],
)
def test_it_installs_from_where_this_copy_came_from(installed, tmp_path, origin, source):
    installed(origin)
    assert install_source() == source
    assert steps(tmp_path)["Install harness"]["env"] == {
        "SOURCE": f"${{{{ vars.HARNESS_SOURCE || '{source or ''}' }}}}"
    }
    assert ("REQUIRED" in write_workflow(tmp_path).read_text(encoding="utf-8")) == (source is None)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
@pytest.mark.parametrize("origin", [None, {"url": "https://example.org/fh", **GIT}])
def test_actionlint_finds_nothing(installed, tmp_path, origin):
    installed(origin)
    linted = subprocess.run(
        ["actionlint", write_workflow(tmp_path)], capture_output=True, text=True, cwd=tmp_path
    )
    assert (linted.returncode, linted.stdout) == (0, "")


def test_an_edited_workflow_is_never_overwritten(tmp_path):
    write_workflow(tmp_path).write_text("my own model step", encoding="utf-8")
    with pytest.raises(InputError, match="already here"):
        write_workflow(tmp_path)


def test_the_push_follows_a_failed_feed_or_model_and_the_job_still_fails(tmp_path):
    job = steps(tmp_path)
    assert all(job[name]["continue-on-error"] for name in ("Collect", "Forecast", "Run"))
    assert "if" not in job["Push"]
    assert "steps.run.outcome == 'failure'" in list(job.values())[-1]["if"]
