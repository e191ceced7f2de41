"""Where pages lie in a lab."""

import re
import unicodedata
from hashlib import sha256


def registration_path(name: str, version: int = 1) -> str:
    return f"reports/{name}/{'registration' if version == 1 else f'amendment-{version}'}.md"


def profile_path(report: str, service: str) -> str:
    """A service's profile. The hash keeps apart names that differ only in case or punctuation.

    >>> profile_path("reports/tips/2027-12-14.md", "../Café Picks")
    'reports/tips/2027-12-14-services/cafe-picks-7399c23b55e6.md'
    """
    return f"{report.removesuffix('.md')}-services/{file_stem(service)}.md"


def file_stem(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall("[a-z0-9]+", plain))[:32].rstrip("-") or "service"
    return f"{slug}-{sha256(name.encode()).hexdigest()[:12]}"
