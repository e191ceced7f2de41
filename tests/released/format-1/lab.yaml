name: "A released lab"
disclaimer: This is a record of forecast accuracy, not betting advice.

# The zone of a sample's days, and of any date or time that a file gives without an offset.
timezone: UTC

# Where `harness collect` and `harness run` get schedules, prices and results:
# feeds:
#   - {kind: odds-api, league: nfl, markets: [moneyline]}
