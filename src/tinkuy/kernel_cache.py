"""A cache of compiled kernels that notices edits in other files.

numba checks only the file that defines a kernel, although the machine code also holds every step that the kernel
calls, the constants that they read, and the order of the fields in their arguments.
"""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from enum import EnumType
from types import CodeType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher


class KernelCache(FunctionCache):
    def __init__(self, kernel: Dispatcher) -> None:
        super().__init__(kernel.py_func)
        self._kernel = kernel

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        # This waits for the first call, when the steps below the kernel are defined. The fingerprint joins the version
        # since numba compares that before it unpickles the index, which may name a class that no longer exists.
        self._cache_file._version = (numba.__version__, fingerprint(self._kernel))
        # numba's own method first imports its whole compiler, which takes a third of a second and is not needed here.
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)


def fingerprint(kernel: Dispatcher) -> str:
    """A hash of all that is compiled into a kernel. It is taken from the loaded code, so it reads no file."""
    return hashlib.sha256("\n".join(_describe(kernel, set())).encode()).hexdigest()


def _describe(value: object, visited: set[object]) -> Iterator[str]:
    """Text that changes whenever the value would compile differently. Library functions and modules give none."""
    if isinstance(value, Dispatcher):
        if value not in visited:
            visited.add(value)
            function = value.py_func
            yield repr(sorted(value.targetoptions.items()))
            yield from _describe(function.__defaults__, visited)
            yield from _describe_annotations(function, visited)
            yield from _describe_code(function.__code__, function.__globals__, visited)
    elif isinstance(value, EnumType):
        yield repr(value.__members__)
    elif isinstance(value, type) and hasattr(value, "_fields"):  # a NamedTuple class
        if value not in visited:
            visited.add(value)
            yield f"{value.__module__}.{value.__qualname__}{value._fields}"
            yield from _describe_annotations(value, visited)
    elif isinstance(value, tuple):
        yield from _describe(type(value), visited)
        for item in value:
            yield from _describe(item, visited)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {value.tobytes().hex()}"
    elif isinstance(value, int | float | complex | str | bytes | np.generic | np.dtype):
        yield repr(value)


def _describe_annotations(owner: Callable[..., Any], visited: set[object]) -> Iterator[str]:
    for annotation in inspect.get_annotations(owner, eval_str=True).values():
        yield from _describe(annotation, visited)


def _describe_code(code: CodeType, module_globals: dict[str, Any], visited: set[object]) -> Iterator[str]:
    yield f"{code.co_code.hex()} {code.co_names}"
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _describe_code(constant, module_globals, visited)
        else:
            yield from _describe(constant, visited)
    used = [module_globals.get(name) for name in code.co_names]
    for module in [value for value in used if isinstance(value, ModuleType)]:  # as in `table.COST_STEP`
        used += [vars(module).get(name) for name in code.co_names]
    for value in used:
        yield from _describe(value, visited)
