"""The keys of `lab.yaml`."""

from typing import Annotated, Literal
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator

from harness.documents import Section, refuse
from harness.errors import suggest
from harness.feeds.settings import Feed
from harness.ledger.witness import Witness
from harness.protocol.values import Text, lower
from harness.reading.layout import Layout

DISCLAIMER = "This is a record of forecast accuracy, not betting advice."


class Settings(Section):
    name: Text = "Forecast lab"
    """Shown at the top of the index and the site."""
    disclaimer: Text = DISCLAIMER
    """Shown at the foot of every page."""
    timezone: Text = "UTC"
    """The zone of times that give no offset, and of a sample's days."""
    url: Text | None = None
    """Where the site is published, for its Atom feed."""
    date_order: Text | None = None
    odds: Text | None = None
    prob_scale: Text | None = None
    formats: dict[Text, Layout] = {}
    feeds: list[Feed] = []
    witnesses: list[Witness] = []
