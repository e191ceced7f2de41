import json
import shutil
import subprocess
import sys

import pytest

from tests.kit import harness

NAME = "model-vs-market"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    root = tmp_path_factory.mktemp("demo")
    return root, harness("demo", root)


def test_the_demo_shows_its_verdict_and_report_and_says_simulated(demo):
    root, ran = demo
    pages = sorted((root / "reports").rglob("*.md"))
    assert (ran.status, "Contradicted" in ran.out, str(pages[-2]) in ran.out) == (0, True, True)
    assert all("simulated" in page.read_text("utf-8").lower() for page in pages)
    assert harness("demo", root).status == 2


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["check"], "would be scored"),
        (["power", NAME], "Chance of a verdict"),
        (["freeze", NAME], "Already frozen"),
        (["grade"], "No new report"),
        (["status"], "final"),
        (["explain", NAME, "week1-01"], "north"),
        (["rows", NAME], "forecaster_score"),
        (["board"], "market_prob"),
        (["verify", "--recompute"], "roven"),
    ],
)
def test_each_command_prints_text_or_one_json_document(demo, monkeypatch, arguments, said):
    monkeypatch.chdir(demo[0] / "reports")
    ran = harness(*arguments)
    assert (ran.status, said in ran.out) == (0, True)
    assert isinstance(harness(*arguments, "--json").json, dict)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["grade", "model-vs-markt"], f"Did you mean `{NAME}`?"),
        (["explain", NAME, "week1-1"], "Did you mean"),
        (["add", "missing.csv"], "missing.csv"),
        (["new", "x", "--template", "prop"], "Did you mean `props`?"),
        (["amend", NAME, "--reason", "None."], "Edit it first"),
        (["withdraw", NAME, "--reason", " "], "reason is empty"),
        (["init"], "already a lab"),
    ],
)
def test_a_mistake_exits_2_with_its_cause(demo, arguments, said):
    ran = harness(*arguments, "--lab", demo[0], "--json")
    assert (ran.status, said in ran.err, ran.json["ok"]) == (2, True, False)


def test_a_misspelt_zone_makes_no_lab(tmp_path):
    ran = harness("init", tmp_path / "lab", "--timezone", "New York")
    assert (ran.status, "not a time zone" in ran.err, list(tmp_path.iterdir())) == (2, True, [])


def test_editing_any_sealed_file_fails_verify_by_name(demo, tmp_path):
    root = shutil.copytree(demo[0], tmp_path / "lab")
    files = [
        path
        for folder in ("results", f"reports/{NAME}")
        for path in (root / folder).rglob("*")
        if path.is_file()
    ]
    assert len(files) > 50
    for path in files[::3]:
        content = path.read_bytes()
        path.write_bytes(content + b" ")
        ran = harness("verify", "--lab", root, "--json")
        assert (ran.status, path.relative_to(root).as_posix() in ran.out) == (1, True)
        path.write_bytes(content)


@pytest.mark.parametrize("command", ["grade", "status", "--help"])
def test_an_idle_command_loads_no_heavy_library(demo, command):
    harness("grade", "--lab", demo[0])
    script = (
        "import atexit, json, sys; atexit.register(lambda: print(json.dumps(list(sys.modules))));"
        "from harness.cli import main; main()"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, command], cwd=demo[0], text=True)
    assert not {"polars", "numpy", "pandas", "httpx"} & set(json.loads(printed.splitlines()[-1]))
