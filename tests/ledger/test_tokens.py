from datetime import UTC, datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from hypothesis import given, settings
from hypothesis import strategies as st
from rfc3161_client import HashAlgorithm, TimestampRequestBuilder

from harness.errors import InputError
from harness.ledger.stamps.tokens import (
    BadTokenError,
    Token,
    UntrustedError,
    check_token,
    read_authorities,
    shipped_authorities,
)
from tests.ledger.authority import Authority
from tests.ledger.labs import Clock

# The times are those that `openssl ts -reply -text` prints.
RECORDED = {
    "sigstore-2025-12-03": Token("Sigstore", datetime(2025, 12, 3, 18, 36, 42, tzinfo=UTC)),
    "sigstore-2025-12-18": Token("Sigstore", datetime(2025, 12, 18, 17, 4, 39, tzinfo=UTC)),
    "sigstore-2026-01-15": Token("Sigstore", datetime(2026, 1, 15, 22, 49, 26, tzinfo=UTC)),
    "digicert-2025-03-24": Token("DigiCert", datetime(2025, 3, 24, 11, 17, 47, tzinfo=UTC)),
}
SHIPPED = shipped_authorities()


def recorded(shared, name):
    return [(shared / "data/timestamps" / f"{name}.{suffix}").read_bytes() for suffix in ("tsr", "data")]


def reply_to(authority, message):
    request = TimestampRequestBuilder().data(message).hash_algorithm(HashAlgorithm.SHA256).build()
    return authority.reply(request.as_bytes())


@pytest.mark.parametrize("name", RECORDED)
def test_a_real_reply_verifies_against_its_own_shipped_root_only(shared, name):
    reply, message = recorded(shared, name)
    assert check_token(reply, message, SHIPPED) == RECORDED[name]
    with pytest.raises(UntrustedError):
        check_token(reply, message, [one for one in SHIPPED if one.name != RECORDED[name].authority])
    with pytest.raises(BadTokenError, match="made for something else"):
        check_token(reply, message + b" ", SHIPPED)


@pytest.mark.parametrize("name", RECORDED)
def test_a_real_reply_with_its_time_moved_back_is_refused(shared, name):
    reply, message = recorded(shared, name)
    written = RECORDED[name].at.strftime("%Y%m%d%H%M%S").encode()
    with pytest.raises(UntrustedError):
        check_token(reply.replace(written, written[:8] + b"000000"), message, SHIPPED)


@settings(max_examples=300)
@given(st.sampled_from(list(RECORDED)), st.randoms(use_true_random=True))
def test_a_damaged_reply_is_refused_or_says_the_same(shared, name, random):
    reply, message = recorded(shared, name)
    assert check_token(reply, message, SHIPPED) == RECORDED[name]
    at = random.randrange(len(reply))
    damaged = reply[:at] + random.randbytes(1) + reply[at + 1 :]
    try:
        token = check_token(damaged, message, SHIPPED)
    except BadTokenError:
        return
    assert token == RECORDED[name]


def test_certificates_are_checked_as_of_the_stamp(tmp_path):
    clock = Clock(datetime(2019, 6, 1, tzinfo=UTC))
    expired = Authority(tmp_path / "expired", clock, until=datetime(2020, 1, 1, tzinfo=UTC))
    trusted = read_authorities(expired.root)
    assert check_token(reply_to(expired, b"head"), b"head", trusted).at == clock.now
    clock.advance(days=365)
    with pytest.raises(UntrustedError):
        check_token(reply_to(expired, b"head"), b"head", trusted)


def test_a_private_root_cannot_take_a_shipped_name(tmp_path):
    impostor = Authority(tmp_path / "impostor", name="Sigstore")
    reply = reply_to(impostor, b"head")
    with pytest.raises(UntrustedError):
        check_token(reply, b"head", SHIPPED)
    token = check_token(reply, b"head", SHIPPED + read_authorities(impostor.root))
    assert token.authority.startswith("Sigstore (root ")


def test_a_root_is_read_from_der_or_from_pem_with_windows_line_endings(tmp_path):
    root = Authority(tmp_path / "authority").root
    (tmp_path / "root.der").write_bytes(
        x509.load_pem_x509_certificate(root.read_bytes()).public_bytes(Encoding.DER)
    )
    (tmp_path / "root.crt").write_bytes(root.read_bytes().replace(b"\n", b"\r\n"))
    assert (
        read_authorities(tmp_path / "root.der")
        == read_authorities(tmp_path / "root.crt")
        == read_authorities(root)
    )


@pytest.mark.parametrize("name", ["absent.pem", "signer.pem", "tsa.cnf"])
def test_a_file_with_no_root_is_bad_input(tmp_path, name):
    with pytest.raises(InputError, match=name):
        read_authorities(Authority(tmp_path / "authority").folder / name)
