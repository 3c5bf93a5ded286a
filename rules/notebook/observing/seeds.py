"""Gives a notebook the same random numbers in every run, on every version of Python and the libraries.

Until the notebook seeds a generator itself, that generator is seeded before each cell. So a library that
now draws more numbers does not affect later cells. It must also run on Python 2.7.
"""

from __future__ import annotations

import random
import sys
from typing import Any

from patching import ImportWatcher, is_notebook_code, package_of, replace_function, replace_method


class Seeds:
    def __init__(self, imports: ImportWatcher) -> None:
        self.seed = 0
        # By library: the function that seeds it, for as long as the notebook has not.
        self.unseeded: dict[str, Any] = {}
        # How many new generators the cell has made, by whether its own code made them.
        self.made = {True: 0, False: 0}
        self.watch_random()
        imports.when_imported("numpy.random", self.watch_numpy)
        imports.when_imported("torch", self.watch_torch)
        imports.when_imported("tensorflow", self.seed_tensorflow)

    def begin_cell(self, seed: int) -> None:
        self.seed, self.made = seed, {True: 0, False: 0}
        for seeder in list(self.unseeded.values()):
            seeder(seed)

    def next_seed(self, caller: Any) -> int:
        """For a generator that would have taken its seed from the system."""
        own = is_notebook_code(caller)
        self.made[own] += 1
        return (self.seed * 7919 + 2 * self.made[own] + own + 104729) % 2**32

    def watch(self, module: Any, name: str, on_seeded: Any = None) -> None:
        library = module.__name__
        self.unseeded[library] = getattr(module, name)
        self.unseeded[library](self.seed)

        def seeding(original: Any, caller: Any, *arguments: Any, **keywords: Any) -> Any:
            if all(each is None for each in list(arguments) + list(keywords.values())):
                return original(self.next_seed(caller))
            self.unseeded.pop(library, None)
            if on_seeded:
                on_seeded()
            return original(*arguments, **keywords)

        replace_function(module, name, seeding)

    def watch_random(self) -> None:
        shared = vars(random)["_inst"]

        def below(limit: int, *rest: Any) -> int:
            """As Python 2 drew it, so that shuffles and choices are the same on both."""
            if limit >= 2**53:
                return int(type(shared)._randbelow(shared, limit, *rest))
            return int(shared.random() * limit)

        shared._randbelow = below
        self.watch(random, "seed", lambda: vars(shared).pop("_randbelow", None))

        def creating(original: Any, caller: Any, generator: Any, x: Any = None) -> Any:
            return original(
                generator, self.next_seed(caller) if x is None and is_notebook_code(caller) else x
            )

        replace_method(random.Random, "__init__", creating)

    def watch_numpy(self, module: Any) -> None:
        self.watch(module, "seed")
        seeds, real = self, module.RandomState

        def seed_for(caller: Any) -> int:
            return 0 if package_of(caller) == "seaborn" else seeds.next_seed(caller)

        class StandIn(type):
            """The class of a RandomState that makes real ones, and recognises them."""

            def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
                if cls is not module.RandomState:
                    return type.__call__(cls, *arguments, **keywords)
                if all(each is None for each in list(arguments) + list(keywords.values())):
                    return real(seed_for(sys._getframe(1)))
                return real(*arguments, **keywords)

            def __instancecheck__(cls, value: Any) -> bool:
                return isinstance(value, real) if cls is module.RandomState else cls in type(value).__mro__

        module.RandomState = StandIn("RandomState", (real,), {"__module__": "numpy.random"})

        def default_rng(original: Any, caller: Any, seed: Any = None) -> Any:
            if seed is not None:
                return original(seed)
            # seaborn takes either kind for its error bars, and used to take the old one.
            return (real if package_of(caller) == "seaborn" else original)(seed_for(caller))

        replace_function(module, "default_rng", default_rng)
        if hasattr(module, "bit_generator"):
            replace_function(
                module.bit_generator, "randbits", lambda _, caller, _bits: self.next_seed(caller)
            )

    def watch_torch(self, torch: Any) -> None:
        if hasattr(torch, "manual_seed"):
            self.watch(torch, "manual_seed")

    def seed_tensorflow(self, tensorflow: Any) -> None:
        """Only once, since seeding it again clears its caches."""
        seeder = getattr(getattr(tensorflow, "random", None), "set_seed", None)
        (seeder or getattr(tensorflow, "set_random_seed", int))(self.seed)
