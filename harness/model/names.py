"""What is left of a name without the ways of typing it that mean nothing."""

import re
import unicodedata
from functools import lru_cache

# Letters that have no accent to strip.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "&": "and"})
_JUNIOR = re.compile(r"[ ,]+(jr|sr)\.?$")


@lru_cache(maxsize=100_000)
def fold(name: str) -> str:
    """
    >>> fold("St. Mirren") == fold("st mirren"), fold("Ødegaard"), fold("Dončić, Jr.")
    (True, 'odegaard', 'doncic')
    """
    letters = unicodedata.normalize("NFKD", _JUNIOR.sub("", name.casefold()).translate(_PLAIN))
    return "".join(filter(str.isalnum, letters)) or name
