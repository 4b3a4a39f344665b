"""Start a query on an idle thread, so that it runs while Python does something else."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")


def ahead(pool: Executor | None, work: Callable[[], T]) -> Callable[[], T]:
    """What waits for the result. It does the work itself if no thread has begun, so a job of `pool` may call it."""
    if pool is None:
        return work
    future = pool.submit(copy_context().run, work)
    return lambda: work() if future.cancel() else future.result()
