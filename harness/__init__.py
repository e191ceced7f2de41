"""Preregistered tests of sports forecasts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harness import odds, scores
    from harness.commands.compare import compare
    from harness.errors import CheckError, HarnessError, InputError
    from harness.lab import Lab

__version__ = "0.2.0"
__all__ = ["CheckError", "HarnessError", "InputError", "Lab", "compare", "odds", "scores"]

_HOMES = {"Lab": "lab", "compare": "commands.compare"}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts without numpy.
    if name not in __all__:
        raise AttributeError(f"module 'harness' has no attribute {name!r}")
    if name in ("odds", "scores"):
        return import_module(f"harness.{name}")
    return getattr(import_module(f"harness.{_HOMES.get(name, 'errors')}"), name)
