import subprocess
import sys
import threading
from dataclasses import replace
from datetime import timedelta

import pytest
from asn1crypto import tsp

from harness import InputError
from harness.ledger.entries import entry_path, token_path
from harness.ledger.stamps import stamping
from harness.ledger.stamps.witness import KNOWN_URLS, Witness
from harness.model.times import iso, system_clock
from tests.kit import harness
from tests.ledger import season
from tests.ledger.authority import Authority
from tests.ledger.labs import Clock, rebuild, stored
from tests.ledger.season import first, forge, named

pytestmark = pytest.mark.slow

# A reply whose status is 2, with no token.
REJECTION = bytes.fromhex("30053003020102")


def down(_):
    return 503, b"<html>Down</html>"


@pytest.fixture
def lab(tmp_path, clock, authority):
    lab = season.start_lab(tmp_path / "lab", clock)
    authority.witness(lab.path)
    return lab


@pytest.fixture
def stamped(lab):
    """A lab of two entries, the second a stamp."""
    assert lab.stamp()["ok"]
    return lab


def test_a_season_stamped_before_its_games_is_witnessed(lab, authority):
    assert lab.freeze("nfl")["warnings"] == []
    for week in (0, 1):
        assert season.before_the_games(lab, week) == []
        grading = season.after_the_games(lab, week)
    assert (grading["state"], grading["evidence"]) == ("final", "witnessed")
    assert grading["authorities"][0] in (lab.path / grading["report"]).read_text("utf-8")
    result = lab.verify(recompute=True, trust=[authority.root])
    assert result["ok"]
    assert "Protocol nfl was frozen by 2027-09-01T12:00:00Z." in result["proven"]


@pytest.mark.parametrize(("hours", "evidence"), [(-1, "witnessed"), (0, "recorded"), (1, "recorded")])
def test_after_an_outage_only_a_stamp_before_the_game_witnesses_it(lab, authority, clock, hours, evidence):
    lab.freeze("nfl")
    authority.fault = down
    assert "503" in season.before_the_games(lab, 0)[0]
    authority.fault, clock.now = None, season.kickoff(0) + timedelta(hours=hours)
    assert lab.stamp()["stamps"][0]["new"]
    grading = season.after_the_games(lab, 0)
    assert (grading["evidence"], grading["progress"]["scored"]) == (evidence, 6)
    assert lab.verify(recompute=True, trust=[authority.root])["ok"]


def test_only_the_heads_hash_is_sent_and_only_once(stamped, authority):
    assert [made["new"] for made in stamped.stamp()["stamps"]] == [False]
    [request] = authority.requests
    assert len(request) < 80
    assert (
        tsp.TimeStampReq.load(request)["message_imprint"]["hashed_message"].native.hex()
        == first(stamped, "init").hash
    )


def test_a_witness_that_fails_does_not_stop_the_next_and_keeps_its_password(lab, authority, tmp_path, clock):
    with Authority(tmp_path / "broken", clock) as broken:
        broken.fault = down
        secret = broken.url.replace("//", "//me:sesame@") + "?key=sesame"
        own = f"{{url: '{authority.url}?key=sesame', root: '{authority.root}'}}"
        (lab.path / "lab.yaml").write_text(f"witnesses: ['{secret}', {own}]", "utf-8")
        result = lab.stamp()
    assert (result["ok"], len(result["stamps"]), len(result["warnings"])) == (False, 1, 1)
    assert "sesame" not in f"{result} {stored(lab.path)}"


def test_a_bad_reply_is_never_sealed(lab, authority, tmp_path, clock, monkeypatch):
    monkeypatch.setattr(stamping, "TIMEOUT_SECONDS", 0.5)
    stranger, released = Authority(tmp_path / "stranger", clock), threading.Event()

    def for_request(**changes):
        def fault(request):
            changed = tsp.TimeStampReq.load(request)
            for key, value in changes.items():
                changed[key] = value
            return 200, authority.reply(changed.dump())

        return fault

    other = {"hash_algorithm": {"algorithm": "sha256"}, "hashed_message": bytes(32)}
    faults = [
        ("status 503", down),
        ("not an RFC 3161 reply", lambda _: (200, b"<html>Sign in</html>")),
        ("not an RFC 3161 reply", lambda _: (200, b"")),
        ("is a refusal", lambda _: (200, REJECTION)),
        ("is over 100,000 bytes", lambda _: (200, bytes(1_000_000))),
        ("not signed by a trusted", lambda request: (200, stranger.reply(request))),
        ("made for something else", for_request(message_imprint=other)),
        ("earlier request", for_request(nonce=7)),
    ]
    for cause, authority.fault in faults:
        assert cause in lab.stamp()["warnings"][0]
    authority.fault = lambda _: released.wait() and down(_)
    assert "did not answer" in lab.stamp()["warnings"][0]
    released.set()
    assert lab.open().ledger.head.n == 1


@pytest.mark.parametrize(("minutes", "ok"), [(-6, False), (-4, True), (4, True), (6, False)])
def test_a_stamp_that_would_contradict_the_labs_clock_is_not_sealed(lab, authority, clock, minutes, ok):
    authority.clock = Clock(clock.now + timedelta(minutes=minutes))
    assert lab.stamp()["ok"] == ok
    assert lab.verify(trust=[authority.root])["ok"]


def test_a_root_that_the_lab_names_is_not_trusted_by_verify(stamped):
    [problem] = stamped.verify()["problems"]
    assert problem["file"] == token_path(2)
    assert "--trust" in problem["fix"]


@pytest.mark.parametrize("lie", [{"authority": "Sigstore"}, {"at": "2027-09-01T11:59:59Z"}, {"upto": 2}])
def test_a_stamp_entry_must_say_what_its_token_says(stamped, authority, lie):
    stamp = first(stamped, "stamp")
    forge(stamped, stamp, data=stamp.data | lie)
    assert named(stamped.verify(trust=[authority.root])) == [entry_path(2)]


def test_another_labs_stamp_fails(stamped, authority, tmp_path, clock):
    other = season.start_lab(tmp_path / "other", clock)
    token = (stamped.path / token_path(2)).read_bytes()
    other.open().ledger.append("stamp", first(stamped, "stamp").data, {token_path(2): token})
    assert "made for something else" in other.verify(trust=[authority.root])["problems"][0]["cause"]


def test_a_chain_rebuilt_with_a_false_clock_loses_its_stamps(stamped, authority):
    rebuild(stamped.path, lambda entries: [replace(e, time=e.time - timedelta(days=30)) for e in entries])
    assert named(stamped.verify(trust=[authority.root])) == [token_path(2)]


@pytest.mark.parametrize(("days", "blamed"), [(30, 2), (-30, 1)])
def test_times_that_contradict_a_genuine_stamp_fail(lab, authority, clock, monkeypatch, days, blamed):
    monkeypatch.setattr(stamping, "SKEW", timedelta.max)
    authority.clock = Clock(clock.now + timedelta(days=days))
    assert lab.stamp()["stamps"][0]["at"] == iso(authority.clock.now)
    assert named(lab.verify(trust=[authority.root])) == [entry_path(blamed)]


def test_a_history_made_up_afterwards_and_stamped_today_is_disclosed(played, authority):
    played.clock.advance(days=90)
    authority.clock = played.clock
    authority.witness(played.path)
    played.stamp()
    assert played.grade()["gradings"][0]["evidence"] == "recorded"
    doubts = played.verify(trust=[authority.root])["not_proven"]
    assert any("first stamped 99 days after" in doubt for doubt in doubts)


def test_the_command_exits_1_when_an_authority_fails(tmp_path, authority):
    authority.clock, root = None, season.start_lab(tmp_path / "lab", system_clock).path
    authority.witness(root)
    authority.fault = down
    failed = harness("stamp", "--lab", root)
    assert (failed.status, "HTTP status 503" in failed.err) == (1, True)
    authority.fault = None
    done = harness("stamp", "--lab", root)
    assert (done.status, "witnessed the ledger up to entry 1" in done.out) == (0, True)
    assert harness("verify", "--trust", authority.root, "--lab", root).status == 0


def test_stamping_needs_a_witness(played):
    with pytest.raises(InputError, match="--witness"):
        played.stamp()


def test_with_nothing_to_stamp_no_heavy_library_is_loaded(stamped, played):
    played.grade()
    script = """if True:
        import sys
        from harness import Lab
        from harness.commands.stamp import try_stamp
        assert [try_stamp(Lab(path).open()) for path in sys.argv[1:]] == [[], []]
        assert not {"httpx", "cryptography", "pydantic"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script, stamped.path, played.path], check=True)


def test_a_witness_is_a_name_or_a_web_address():
    assert Witness.model_validate("DigiCert").url == KNOWN_URLS["digicert"]
    with pytest.raises(ValueError, match="Did you mean `sigstore`"):
        Witness.model_validate("sigstor")


def test_a_retraction_backdated_after_the_games_is_not_witnessed(lab, authority, clock):
    lab.freeze("nfl")
    season.before_the_games(lab, 0)
    season.after_the_games(lab, 0)
    season.before_the_games(lab, 1)
    # The second week goes badly. With the clock still before it, no authority would stamp this.
    authority.fault = down
    forecasts = [e for e in lab.open().ledger.entries if "forecasts" in str(e.data.get("parts"))]
    lab.retract(forecasts[-1].n, "Wrong file")
    authority.fault = None
    grading = season.after_the_games(lab, 1)
    assert (grading["progress"]["scored"], grading["evidence"]) == (6, "recorded")
