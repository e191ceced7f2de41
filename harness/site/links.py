"""The site's own address, and where a reader gets the lab and the tool."""

import os
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from harness.errors import InputError, Problem
from harness.site.addresses import HOME
from harness.workspace.folder import SETTINGS_FILE, Workspace


class Links(NamedTuple):
    # What goes before an address in the site. With no `url` it is nothing, and links are relative.
    base: str
    repository: str | None
    tool: str | None


def links(workspace: Workspace, installed_from: str | None) -> Links:
    settings, url = workspace.settings, web_address(workspace.settings.url, "url")
    on_github = "/".join(filter(None, map(os.environ.get, ("GITHUB_SERVER_URL", "GITHUB_REPOSITORY"))))
    source = installed_from and installed_from.removeprefix("git+").partition("@")[0]
    return Links(
        f"{url.removesuffix(HOME).rstrip('/')}/" if url else "",
        web_address(settings.repository or (on_github if "://" in on_github else None), "repository"),
        web_address(settings.tool or source, "tool"),
    )


def web_address(url: str | None, key: str) -> str | None:
    """
    >>> web_address("https://example.org/my lab", "url"), web_address("HTTPS://example.org/lab#top", "url")
    ('https://example.org/my%20lab', 'https://example.org/lab')
    """
    if not url:
        return None
    try:
        scheme, host, path, *_ = urlsplit(url.strip())
    except ValueError:
        scheme = host = path = ""
    if scheme not in ("http", "https") or not host or " " in host or "@" in host:
        fix = "Write it in full and with no user name, like https://example.org/my-lab/."
        raise InputError(Problem(f"`{key}` is not the address of a site.", fix, SETTINGS_FILE))
    return f"{scheme}://{host}{quote(path, safe='/%')}"
