"""How hot loops are compiled and spread over the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from tinkuy.kernel_cache import KernelCache
from tinkuy.progress import warn

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

# Kernels allocate nothing, so they can do without numba's runtime. With it, every call counts references to each
# array in its arguments, and threads that share a model spend most of their time contending for those counts.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _Announcer(event.Listener):
    """Tells the user about the wait when a kernel is not in the cache and has to be compiled."""

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].__module__.startswith("tinkuy."):
            _announce()

    def on_end(self, ended: Any) -> None:
        pass


@cache
def _announce() -> None:
    warn("Compiling for this computer: up to half a minute, and only the first time that each part is used.")


event.register("numba:compile", _Announcer())


def kernel(function: Function, nogil: bool = True) -> Function:
    """Compile an entry point that releases the GIL, and keep the machine code for the next run."""
    compiled = numba.njit(nogil=nogil, **_OPTIONS)(function)
    with suppress(RuntimeError):  # No folder is writable, so every run compiles.
        compiled._cache = KernelCache(compiled)
    return cast(Function, compiled)


def brief_kernel(function: Function) -> Function:
    """Compile an entry point that keeps the GIL, because it takes less time than releasing and regaining it."""
    return kernel(function, nogil=False)


def step(function: Function) -> Function:
    """Compile a function that is inlined into kernels. Python cannot call it."""
    options: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(**options)(function))


@step
def uniform(state: np.ndarray) -> float:
    """The next number in [0, 1) from Knuth's 64-bit linear congruential generator. `state` is one uint64."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (state[0] >> np.uint64(40)) / 16777216.0


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item], workers: int = CORES) -> Iterator[Result]:
    """Map over threads, in order, reading only a little ahead so that memory stays flat."""
    if workers == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(workers)
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
