"""A message in place of a crash, when a command outgrows the memory that `ulimit` or a scheduler allows."""

import os
import signal
import sys
from collections.abc import Callable

from harness.errors import CheckError, HarnessError, Problem
from harness.workspace.memory import FIX

_CRASHED = 70


def within_limit(work: Callable[[], None]) -> None:
    """Past such a limit polars aborts its process, so under one the work is done in a child."""
    if not (limit := _limit()):
        return work()
    if child := os.fork():
        for passed_on in (signal.SIGINT, signal.SIGTERM):
            signal.signal(passed_on, lambda number, _: os.kill(child, number))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status in (_CRASHED, -signal.SIGABRT, -signal.SIGSEGV):
            cause = (
                f"The command failed, most likely for want of memory: it is limited to {limit // 10**6:,} MB."
            )
            raise CheckError(Problem(cause, FIX))
        sys.exit(status if status >= 0 else 128 - status)
    try:
        work()
    except (HarnessError, OSError, SystemExit, KeyboardInterrupt):
        raise
    except BaseException as error:
        # A library that cannot be loaded, or a thread that cannot start, fails in a way of its own.
        print(
            f"{type(error).__name__}: {str(error).strip().rpartition(chr(10))[2]}",
            file=sys.stderr,
            flush=True,
        )
        os._exit(_CRASHED)


def _limit() -> int | None:
    if sys.platform != "linux":
        return None
    import resource

    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return min((limit for limit in limits if limit != resource.RLIM_INFINITY), default=None)
