"""Where a publisher can reach whoever runs the lab."""

import os
import re

from harness.workspace.feed_settings import Publisher
from harness.workspace.folder import Workspace

# Without a password, and with nothing that a header or its comment could not hold.
_PLAIN_ADDRESS = re.compile(r"https?://[\w.:~%/-]+", re.ASCII)


def contacts(workspace: Workspace, feed: Publisher) -> tuple[str, ...]:
    """The lab's web address, if it has one, and the feed's `contact`."""
    settings = workspace.settings
    on_github = "/".join(os.environ.get(name, "") for name in ("GITHUB_SERVER_URL", "GITHUB_REPOSITORY"))
    addresses = (settings.repository, settings.url, on_github, settings.tool)
    own = next((one for one in addresses if one and _PLAIN_ADDRESS.fullmatch(one)), None)
    return tuple(dict.fromkeys(filter(None, (own, feed.contact))))
