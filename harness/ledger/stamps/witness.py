"""The `witnesses:` of lab.yaml: time-stamp authorities that vouch for when the ledger's head existed."""

from typing import Any
from urllib.parse import urlsplit

from pydantic import field_validator, model_validator

from harness.errors import suggest
from harness.protocol.documents import Section, refuse

KNOWN_URLS = {
    "sigstore": "https://timestamp.sigstore.dev/api/v1/timestamp",
    "digicert": "http://timestamp.digicert.com",
}

DEFAULT_WITNESSES = "witnesses:\n" + "".join(f"  - url: {url}\n" for url in KNOWN_URLS.values())


class Witness(Section):
    """An RFC 3161 time-stamp authority. A bare address, `sigstore` or `digicert` will do for one."""

    url: str
    """Where requests are posted. Only a hash is sent."""
    root: str | None = None
    """A file in PEM or DER with the authority's root certificate, if it is not one that ships with the
    package. The path starts at the lab. Whoever verifies the lab must pass it to `verify --trust`."""

    @property
    def public_url(self) -> str:
        """The address without a password or query, either of which may be a secret."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"url": given} if isinstance(given, str) else given

    @field_validator("url")
    @classmethod
    def _web_address(cls, given: str) -> str:
        url = KNOWN_URLS.get(given.lower(), given)
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise refuse(f"A witness is a web address or a known name. {suggest(given, KNOWN_URLS)}")
        return url
