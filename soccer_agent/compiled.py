"""The one way in which this project compiles a function.

Numba invalidates its cache file by file, so a cached loop would keep old physics after an edit
to a function that it inlines. So each module's code is cached in a folder that is named by a hash
of its source and of the sources that it imports. An edit to one task recompiles only that task.

A function may also be made inside another, to build a task's hooks into a generic loop. Numba
alone would compile such a closure anew in every process. We file it under what it has enclosed.
"""

import contextlib
import functools
import hashlib
import linecache
import os
import pickle
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import filelock
import numba
import numpy as np
from numba.core.runtime import rtsys

from soccer_agent.errors import InputError
from soccer_agent.folders import PACKAGES, can_write, is_users, lasting_folder, temporary_folder
from soccer_agent.interrupts import uninterrupted

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

# One row of a NumPy structured array. Compiled code gets it by reference and reads `row.field`.
Record: TypeAlias = Any

_HASH_DIGITS = 16
_IMPORT = re.compile(r"^(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.MULTILINE)
_NAME = re.compile(r"[\w.]+")
_choosing_folder = threading.Lock()  # Threads make loops side by side, and the setting is global.


def _is_ours(module_name: str) -> bool:
    return module_name.partition(".")[0] in PACKAGES


@functools.cache
def _source(module_name: str) -> str:
    module = sys.modules[module_name]
    return "".join(linecache.getlines(module.__file__ or "", vars(module)))


@functools.cache
def _imports(module_name: str) -> list[str]:
    """Return the modules, ours or a user's, that this one imports at its top."""
    names = []
    for parent, children in _IMPORT.findall(_source(module_name)):
        names += [parent, *(f"{parent}.{child}".lstrip(".") for child in _NAME.findall(children))]
    files = {name: getattr(sys.modules.get(name), "__file__", None) for name in names}
    return [name for name, file in files.items() if file and (_is_ours(name) or is_users(file))]


@functools.cache
def module_hash(module_name: str) -> str:
    """Return a hash of all that the module's compiled code can depend on."""
    names = [module_name]
    for name in names:
        names += [imported for imported in _imports(name) if imported not in names]
    digest = hashlib.sha256(numba.__version__.encode())
    for name in sorted(names):
        digest.update(_source(name).encode())
        # Numba builds in a module's name and constants, and a user's may come from anywhere.
        if not _is_ours(name):
            variables = vars(sys.modules[name]).items()
            constants = [value for key, value in variables if key[:2] != "__"]
            digest.update(pickle.dumps([name, *filter(_is_constant, constants)]))
    return digest.hexdigest()[:_HASH_DIGITS]


def _is_constant(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return isinstance(value, int | float | str | np.generic | np.ndarray)


def _identity(value: Any) -> object:
    """Return what tells enclosed values apart, the same in every process."""
    if not hasattr(value, "py_func"):
        return value
    function = value.py_func
    return module_hash(function.__module__), function.__qualname__, _enclosed(function)


def _enclosed(function: Any) -> list[object]:
    return [_identity(cell.cell_contents) for cell in function.__closure__ or ()]


@functools.cache
def _writable_folder(module_name: str) -> Path:
    """Given a folder that it cannot write, Numba would cache beside the sources, unhashed."""
    lasting = lasting_folder() / "compiled" / module_hash(module_name)
    if can_write(lasting, "*"):
        return lasting
    folder = temporary_folder() / "compiled" / lasting.name
    # A read-only cache still gives what it has. Numba replaces a link, and never writes through it.
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True)
        for path in lasting.glob("*/*.nb[ic]"):
            link = folder / path.relative_to(lasting)
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(path.absolute())
    return folder


def _compile(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    if not _is_ours(function.__module__):
        # A user's function is cached as part of the loops that it is built into.
        careful = options | {"boundscheck": True, "error_model": "python"}
        return cast(Function, numba.njit(**careful)(function))
    if enclosed := _enclosed(function):
        key = hashlib.sha256(repr(enclosed).encode()).hexdigest()[:_HASH_DIGITS]
        function.__qualname__ = f"{function.__name__}_{key}"  # It names the cache's files.
    folder = _writable_folder(function.__module__)
    # Numba reads the folder while decorating; other users of Numba keep their own setting.
    with _choosing_folder:
        theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            dispatcher = numba.njit(cache=True, **options)(function)
        finally:
            numba.config.CACHE_DIR = theirs
    load, save = dispatcher._cache._load_overload, dispatcher._cache.save_overload

    def load_whole(signature: object, context: Any) -> object:
        # Numba would first import its whole compiler, which is a third of a command's start.
        # Finished code needs only the runtime. LLVM fetches that code through a callback, and
        # would go on without it after Ctrl-C.
        with contextlib.suppress(OSError), uninterrupted():
            rtsys.initialize(context)
            return load(signature, context)
        return None

    def save_in_turn(*arguments: object) -> None:
        # Unlocked, two processes can file different signatures of a function under one name. A
        # cache that cannot be written only costs time.
        with contextlib.suppress(OSError), filelock.FileLock(folder / "lock", 30, mode=0o666):
            save(*arguments)

    dispatcher._cache._index_key = lambda signature, target: (signature, target.magic_tuple())
    dispatcher._cache.load_overload, dispatcher._cache.save_overload = load_whole, save_in_turn
    return cast(Function, dispatcher)


def compiled(function: Function) -> Function:
    """Compile on first use, release the GIL, and cache the machine code."""
    return _compile(function)


def inlined(function: Function) -> Function:
    """Like `compiled`, for a small function that hot loops should absorb."""
    return _compile(function, forceinline=True)


def spliced(function: Function) -> Function:
    """For a part of a single loop. Compiled alone as well, all that it calls is optimised twice."""
    return _compile(function, inline="always")


def without_allocation(function: Function) -> Function:
    """Like `compiled`, for a hot loop that makes no arrays and so need not count references."""
    return _compile(function, _nrt=False)


def vectorised(function: Function) -> Function:
    """Like `compiled`, and let sums be reordered so that loops use SIMD."""
    return _compile(function, fastmath={"reassoc", "contract", "arcp", "nsz"})


def bind(function: Callable[..., Result], *arguments: object) -> Callable[[], Result]:
    """Compile now, and return a call with these very arguments that need not look at their types.

    That look costs more than a cycle of most things that we compile.
    """
    entry = function.compile(tuple(map(numba.typeof, arguments)))  # type: ignore[attr-defined]
    return functools.partial(entry, *arguments)


@contextlib.contextmanager
def explain_compile_errors(subject: str) -> Iterator[None]:
    """Turn a mistake in a task's compiled code into one short sentence."""
    try:
        yield
    except KeyError as error:
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        if not isinstance(record := frame.f_locals.get("self"), numba.types.Record):
            raise
        known = ", ".join(record.fields)
        raise InputError(
            f"Numba cannot compile {subject}: a record has no field {error}, only {known}"
        ) from error
    except (IndexError, ZeroDivisionError) as error:
        raise InputError(f"{subject} has failed: {type(error).__name__}: {error}") from error
    except numba.core.errors.NumbaError as error:
        text = re.sub(r"\x1b\[\d+m", "", str(error))
        text = re.sub(
            r"(unaligned )?Record\(\[.*?\], \d+, (True|False)\)(?!, 'offset)", "record", text
        )
        causes = [line for line in text.splitlines() if line.strip() and "Failed in" not in line]
        places = [
            f" at {path}, line {line}"
            for path, line in re.findall(r'File "(.*)", line (\d+)', text)
            if is_users(os.path.abspath(path))
        ]
        places += [f" in `{name}`" for name in re.findall(r"<function (\w+) at", text)]
        place = "".join(places[:1])
        raise InputError(
            f"Numba cannot compile {subject}{place}: {causes[0].strip():.200}"
        ) from error
