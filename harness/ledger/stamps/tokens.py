"""RFC 3161 time stamps: whose signature to trust, and what a signed reply says."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

from asn1crypto import cms, tsp  # type: ignore[import-untyped]
from cryptography import x509
from cryptography.hazmat.primitives.hashes import SHA256
from rfc3161_client import TimeStampResponse, VerificationError, VerifierBuilder, decode_timestamp_response

from harness.errors import InputError, Problem

MAX_REPLY_BYTES = 100_000
MAX_ROOT_BYTES = 1_000_000


class BadTokenError(Exception):
    """Its text completes the sentence "This time stamp ..."."""


class UntrustedError(BadTokenError):
    pass


@dataclass(frozen=True)
class Authority:
    name: str
    root: x509.Certificate
    # For replies that carry no certificates of their own.
    issued: tuple[x509.Certificate, ...]


@dataclass(frozen=True)
class Token:
    authority: str
    at: datetime


def shipped_authorities() -> list[Authority]:
    return [
        authority
        for file in sorted((files("harness.ledger.stamps") / "roots").iterdir(), key=lambda file: file.name)
        if file.name.endswith(".pem")
        for authority in _authorities(
            x509.load_pem_x509_certificates(file.read_bytes()), file.name.removesuffix(".pem")
        )
    ]


def read_authorities(path: Path) -> list[Authority]:
    """The authorities whose roots are in a PEM or DER file."""
    fix = "Give a file with the authority's root certificate, in PEM or DER."
    try:
        with path.open("rb") as file:
            content = file.read(MAX_ROOT_BYTES)
        if b"-----BEGIN" in content:
            found = _authorities(x509.load_pem_x509_certificates(content))
        else:
            found = _authorities([x509.load_der_x509_certificate(content)])
    except OSError as error:
        raise InputError(Problem(f"This file cannot be read: {error.strerror}.", fix, str(path))) from None
    except ValueError:
        found = []
    if not found:
        raise InputError(Problem("This file holds no self-signed certificate.", fix, str(path)))
    return found


def _authorities(certificates: list[x509.Certificate], name: str | None = None) -> list[Authority]:
    roots = [certificate for certificate in certificates if certificate.subject == certificate.issuer]
    issued = tuple(certificate for certificate in certificates if certificate not in roots)
    return [Authority(name or _name_of(root), root, issued) for root in roots]


def _name_of(root: x509.Certificate) -> str:
    """Anyone can call a root anything, so one that is not shipped is always named with its fingerprint."""
    names = root.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    return f"{names[0].value if names else 'Unnamed'!s} (root {root.fingerprint(SHA256()).hex()[:16]})"


def check_token(
    reply: bytes, stamped: bytes, authorities: Iterable[Authority], nonce: int | None = None
) -> Token:
    """Who signed that `stamped` existed, and when. Certificates are checked as of that time."""
    response = _parse(reply)
    for authority in authorities:
        # A reply with no certificates could be from any that the authority has issued.
        for signer in [None] if response.signed_data.certificates else authority.issued:
            verifier = VerifierBuilder(
                tsa_certificate=signer, intermediates=list(authority.issued), roots=[authority.root]
            ).build()
            with suppress(VerificationError, ValueError):
                # Checked against its own imprint first, to tell a false signature from a borrowed stamp.
                verifier.verify(response, response.tst_info.message_imprint.message)
                try:
                    verifier.verify_message(response, stamped)
                except VerificationError:
                    raise BadTokenError("is genuine, but was made for something else") from None
                if nonce is not None and response.tst_info.nonce != nonce:
                    raise BadTokenError("answers an earlier request")
                return Token(authority.name, response.tst_info.gen_time.replace(tzinfo=UTC))
    raise UntrustedError("is not signed by a trusted authority")


def _parse(reply: bytes) -> TimeStampResponse:
    if len(reply) > MAX_REPLY_BYTES:
        raise BadTokenError(f"is over {MAX_REPLY_BYTES:,} bytes")
    try:
        outline = tsp.TimeStampResp.load(reply, strict=True)
        signed = outline["time_stamp_token"]["content"]
        # DigiCert leaves its certificates unsorted, which strict DER forbids. They are outside the
        # signature, and a set that is built anew sorts them.
        if certificates := list(signed["certificates"]):
            signed["certificates"] = cms.CertificateSet(certificates)
        return decode_timestamp_response(outline.dump())
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise BadTokenError("is a refusal, or is not an RFC 3161 reply") from None
