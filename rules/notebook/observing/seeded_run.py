"""Gives seeds to a run that is not observed. It must also run on Python 2.7."""

from __future__ import annotations

from patching import ImportWatcher, builtins
from seeds import Seeds

vars(builtins)["__cmbuild_seeds__"] = Seeds(ImportWatcher())
