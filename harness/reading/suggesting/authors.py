"""Whose forecasts and prices they are, and when each was given."""

from harness.reading.options import Options
from harness.reading.suggesting.columns import Profile
from harness.reading.suggesting.draft import FORECASTS, Draft
from harness.reading.suggesting.survey import Survey
from harness.reading.suggesting.times import stamp_of
from harness.reading.values import spellings

# These name a forecaster only where a game has a row for each.
_OF_A_RIVAL = "model type|model version|version|variant|method|source|strategy|system"


def find_forecaster(survey: Survey) -> Profile | None:
    """`Model` may hold the name of a model, or the team that it picks."""
    columns = survey.columns

    def tells_rows_apart(column: Profile) -> bool:
        return len(set(zip(survey.games, column.cells, strict=True))) > 1.5 * len(set(survey.games))

    models = [
        *columns.headed("model|model name|model id"),
        *columns.headed(_OF_A_RIVAL, tells_rows_apart),
    ]
    named = (each for each in models if each.is_name() and not each.mostly(spellings.ANSWERS.get))
    return columns.first("forecaster", "name", Profile.is_name) or next(
        (each for each in named if not survey.names_sides(each)), None
    )


def find_book(survey: Survey) -> Profile | None:
    return survey.columns.first("book", "name id best", Profile.is_name)


def suggest_book(survey: Survey, draft: Draft, price: Profile) -> None:
    columns, moment = survey.columns, price.moment
    # Beside forecasts, a `Source` is as likely to be theirs.
    sources = [] if draft.has(FORECASTS) else columns.headed("source", Profile.is_name)
    book = find_book(survey) or next(iter(sources), None)
    if book and not price.words.names:
        draft.read("book", book)
    if not draft.has("book") or (book and book.whole.has_nulls()):
        draft.put("fixed.book", "-".join(price.words.names) or "my-book", check="whose prices these are")
    labels = (each for each in columns.all if each.mostly(spellings.label) and not each.says("status result"))
    stamp = stamp_of(columns, draft, "updated price book market line") or next(labels, None)
    # A price beside a forecast was known when that was made.
    stamp = stamp or stamp_of(columns, draft, "model")
    if stamp and moment == "pre":
        draft.read("quoted_at", stamp)
    if not draft.has("quoted_at") or (stamp and stamp.whole.has_nulls()):
        check = "open, close, or pre for some time before the start" * (moment == "pre")
        draft.put("fixed.quoted_at", moment, check=check)


def suggest_forecaster(survey: Survey, draft: Draft, options: Options) -> None:
    if forecaster := find_forecaster(survey):
        draft.read("forecaster", forecaster)
    else:
        # Picks beside their results would be read as settlements alone, without a column that says whose.
        place = "fixed.forecaster" if draft.has("result") and not draft.has("prob") else "forecaster"
        draft.put(place, options.forecaster or "model", check="its name in your protocols")
    if stamp := stamp_of(survey.columns, draft, "model pick"):
        draft.read("made_at", stamp)
