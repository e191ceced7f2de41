"""From sealed rows to figures: match, settle, forecast, pair, score, test."""
