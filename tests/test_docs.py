"""The manual's examples run, its links resolve, and its references are complete."""

import doctest
import re
from pathlib import Path

import pytest
from typer.main import get_command

from harness import Lab
from harness.cli import app
from harness.protocol.schema import Protocol
from harness.workspace.settings import Settings
from tests.kit import follow, harness

PROJECT = Path(__file__).parents[1]
PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md"), PROJECT / "benchmarks/README.md"])


def page(name):
    return (PROJECT / name).read_text("utf-8")


def test_the_tutorial_goes_from_a_spreadsheet_to_a_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = follow(page("docs/writing-a-protocol.md"), monkeypatch)
    rows = Lab().rows("last-season")
    assert list(rows["forecaster_score"]) == pytest.approx([0.58**2, 0.26**2, 0.55**2, 0.34**2])
    assert rows["against_prob"][2] == pytest.approx(0.5 / (0.5 + 120 / 220))
    assert "Inconclusive (exploratory)" in printed["harness grade"]
    assert Path("reports/this-season/registration.md").is_file()


@pytest.mark.parametrize("name", ["numbers", "events", "choosing"])
def test_a_pages_example_prints_what_its_comment_says(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    harness("init")
    printed = follow(page(f"docs/{name}.md"), monkeypatch)
    assert printed
    assert [
        line for line, out in printed.items() if line.partition("# ")[2] not in " ".join(out.split())
    ] == []


def test_the_references_protocol_is_valid(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    harness("init")
    assert "nfl-model is valid" in follow(page("docs/protocols.md"), monkeypatch)["harness check nfl-model"]


@pytest.mark.parametrize("name", [path.name for path in PAGES if "```pycon" in path.read_text("utf-8")])
def test_python_examples_print_what_the_page_says(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```pycon\n(.*?)```", page(f"docs/{name}"), re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, name, name, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_link_resolves(path):
    broken = []
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        place = path.parent / target if target else path
        if not place.exists():
            broken.append(target)
        elif anchor:
            headings = re.findall(r"^#+ (.*)", place.read_text("utf-8"), re.MULTILINE)
            if anchor not in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]:
                broken.append(f"{target}#{anchor}")
    assert broken == []


def test_every_command_option_and_key_is_in_the_reference():
    commands = get_command(app).commands
    options = {name for command in commands.values() for option in command.params for name in option.opts}
    wanted = [*commands, *(name for name in options if name.startswith("--")), *Settings.model_fields]
    assert [word for word in wanted if f"`{word}" not in page("docs/commands.md")] == []
    schema = Protocol.model_json_schema()
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part["properties"]}
    assert [key for key in keys if not re.search(rf"[`.{{]{key}\b", page("docs/protocols.md"))] == []
    assert [name for name in commands if name != "compare" and not hasattr(Lab, name)] == []


def test_the_readme_quotes_its_report_and_shows_its_chart():
    readme = page("README.md")
    report = re.search(r"\((reports/.*?\.md)\)", readme)[1]
    assert re.search(r"^> .*", readme, re.MULTILINE)[0] in page(report)
    assert Path(re.search(r'src="(.*?)"', readme)[1]).name in page(report)
