"""Where things lie in the site. It mirrors the lab, so that a stored page's relative links still hold."""

from urllib.parse import quote

from harness.ledger.files import LIVE_PAGE
from harness.reports.addresses import file_stem

HOME = "index.html"
METHODS = "methods.html"
UPCOMING = "upcoming.html"
FEED = "feed.xml"
# The sealed files that are published. Batches are not, since they may be withheld.
PUBLIC = ("reports/", "results/protocols/", "results/gradings/")


def address(path: str) -> str:
    """The place in the site of a file of the lab.

    >>> address("reports/nfl/2027-12-14.md"), address("reports/README.md"), address("reports/nfl/a.svg")
    ('reports/nfl/2027-12-14.html', 'index.html', 'reports/nfl/a.svg')
    """
    if path == LIVE_PAGE:
        return HOME
    return f"{path.removesuffix('.md')}.html" if path.endswith(".md") else path


def protocol_address(name: str) -> str:
    return f"reports/{name}/index.html"


def leaderboard_address(name: str) -> str:
    return f"reports/{name}/leaderboard.html"


def rows_address(name: str) -> str:
    return f"reports/{name}/rows.csv"


def picks_address(name: str, section: str, whose: str, page: int = 1) -> str:
    return f"reports/{name}/picks/{section}-{file_stem(whose)}{f'-{page}' * (page > 1)}.html"


def link(page: str, target: str) -> str:
    """A link from one file to another. It names the file in full, since file:// has no index pages.

    >>> link("reports/nfl/index.html", "reports/a #1/2027-12-14.md")
    '../../reports/a%20%231/2027-12-14.html'
    """
    return "../" * page.count("/") + quote(address(target))
