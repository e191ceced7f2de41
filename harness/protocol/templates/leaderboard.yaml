# An audit of services that publish picks: a ranking, and a profile of each.
# Add their picks as forecasts, with the service as `forecaster`. A pick may have a `prob`, a `price`
# or both. A `confidence` such as "5 stars" is kept as text and never scored.
# Edit this file, read it back with `harness check`, then seal it with `harness freeze`.

title: Which pick services beat the market?

# forward counts only games that start after the freeze. retrospective looks back, as exploration.
mode: forward

# Say what you already know, and how you choose the services to follow.
seen: The services were chosen before the season. No game of this sample has been played.

sample:
  league: nfl
  from: FIRST_DAY
  to: LAST_DAY
  markets: [moneyline]           # add spread and total, and each gets its own ranking

forecasters:
  services:
    kind: submitted
    name: "*"                    # every service in the lab, even one that joins later
  market:
    kind: market
    at: forecast                 # the prices when each pick was sealed, so that neither side knows more

# There are no hypotheses. A service is said to beat the market only by a test that allows for every look.
describe:
  leaderboard:
    against: market              # each service is paired with this on its own picks
    min_picks: 30                # with fewer paired picks, a service is listed and not ranked

report:
  every: 7d                      # each report has a page for every service, so keep to one a week
