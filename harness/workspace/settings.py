"""The keys of `lab.yaml`."""

from typing import Annotated

from pydantic import AfterValidator, Field

from harness.ledger.stamps.witness import Witness
from harness.protocol.documents import Section
from harness.protocol.values import Folded, Text
from harness.reading.layouts.layout import DateOrder, Layout, OddsFormat, ProbScale, known_zone
from harness.workspace.feed_settings import Feeds

DISCLAIMER = "This is a record of forecast accuracy, not betting advice."


class Settings(Section):
    name: Text = "Forecast lab"
    """Shown at the top of the index and the site."""
    disclaimer: Text = DISCLAIMER
    """Shown at the foot of every page."""
    timezone: Annotated[Text, AfterValidator(known_zone)] | None = None
    """The zone of times that give no offset, and of a sample's days. With none, days are in UTC."""
    url: Text | None = None
    """Where the site is published, for its Atom feed and shared links."""
    repository: Text | None = None
    """Where a reader gets a copy of the lab. In a GitHub workflow, by default its own repository."""
    tool: Text | None = None
    """Where a reader gets forecast-harness. By default the address that it was installed from, if any."""
    upcoming: bool = False
    """Whether the site shows the forecasts that are sealed for games still to come."""
    date_order: Annotated[DateOrder, Folded] | None = None
    """How to read a date such as 01/02/2027."""
    odds: Annotated[OddsFormat, Folded] | None = None
    """How to read a bare price such as 150."""
    prob_scale: Annotated[ProbScale, Folded] | None = None
    """How to read a bare probability such as 61."""
    formats: dict[Text, Layout] = Field(default_factory=dict)
    """Your own layouts, by name."""
    feeds: Feeds = Field(default_factory=list)
    """What `collect` pulls."""
    witnesses: list[Witness] = Field(default_factory=list)
    """The authorities that time-stamp the ledger."""
