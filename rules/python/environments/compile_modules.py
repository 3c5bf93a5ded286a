"""Byte-compiles a folder of installed packages, through a cache that all environments share.

Arguments: the folder, and the cache's folder. An entry is named by the hash of its source and is made only
here, so one environment's packages cannot change another's bytecode. Steps import the packages meanwhile, and
it may be killed at any point. It must run on Python 2.7 too.
"""

from __future__ import annotations

import compileall
import hashlib
import importlib
import multiprocessing
import os
import py_compile
import re
import shutil
import sys
import time

UNUSED_SECONDS = 30 * 86400
# What most notebooks import comes first, and then what a kernel does.
FIRST = "numpy pandas matplotlib PIL IPython ipykernel jupyter_client traitlets zmq tornado".split()


def sources_in(folder: str) -> list[str]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in ("test", "tests", "__pycache__")]
        found += [os.path.join(parent, name) for name in names if name.endswith(".py")]
    ranks = {name: rank for rank, name in enumerate(FIRST)}
    return sorted(found, key=lambda path: ranks.get(path[len(folder) + 1 :].split("/")[0], len(ranks)))


def compile_one(source: str) -> None:
    """Python checks such bytecode against the hash of its source, wherever the file is."""
    util = importlib.import_module("importlib.util")
    target = util.cache_from_source(source)
    if os.path.exists(target):
        return
    try:
        with open(source, "rb") as file:
            digest = hashlib.sha256(util.MAGIC_NUMBER + file.read()).hexdigest()
        entry = os.path.join(sys.argv[2], digest[:2], digest[2:])
        if not os.path.exists(entry):
            mode = py_compile.PycInvalidationMode.CHECKED_HASH
            own = entry + "." + str(os.getpid())
            py_compile.compile(source, own, os.path.basename(source), True, invalidation_mode=mode)
            os.replace(own, entry)
        place(entry, target)
    except (OSError, py_compile.PyCompileError):
        # Packages hold templates and files for other Pythons. Whatever imports one gets the error then.
        return


def place(entry: str, target: str) -> None:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    try:
        os.link(entry, target)
    except OSError:
        shutil.copyfile(entry, target + ".new")
        os.replace(target + ".new", target)


def remove_unused(cache: str) -> None:
    """Adding or removing a link sets an entry's ctime."""
    for parent, _, names in os.walk(cache):
        for path in (os.path.join(parent, name) for name in names):
            try:
                facts = os.stat(path)
                if facts.st_nlink == 1 and facts.st_ctime < time.time() - UNUSED_SECONDS:
                    os.remove(path)
            except OSError:
                continue


if hasattr(py_compile, "PycInvalidationMode"):
    # One processor is left for the step that waits.
    with multiprocessing.get_context("fork").Pool(max(1, min(8, (os.cpu_count() or 1) - 1))) as pool:
        pool.map(compile_one, sources_in(sys.argv[1]), 16)
    remove_unused(sys.argv[2])
else:
    compileall.compile_dir(sys.argv[1], maxlevels=30, rx=re.compile("/site-packages/.*/tests?/"), quiet=2)
