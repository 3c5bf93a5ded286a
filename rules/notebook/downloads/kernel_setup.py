"""Hands the recorder's files to cmbuild after each cell, so that the notebook never sees them.

It is loaded after recorder.py. It must also run on Python 2.7.
"""

from __future__ import annotations

import importlib
import os
import shutil

from recorder import SETTINGS

# Where these libraries keep what they download. Elsewhere, it would count as a result that was left in /tmp.
CACHES = {"NLTK_DATA": "nltk_data", "SCIKIT_LEARN_DATA": "scikit_learn_data", "SEABORN_DATA": "seaborn"}


def hand_over() -> None:
    pending = SETTINGS["pending"]
    # A body comes before its description, and a file with no extension is still being written.
    for name in sorted(os.listdir(pending)) if os.path.isdir(pending) else []:
        if "." in name:
            if not os.path.isdir(SETTINGS["outbox"]):
                os.mkdir(SETTINGS["outbox"])
            shutil.move(os.path.join(pending, name), os.path.join(SETTINGS["outbox"], name))


importlib.import_module("IPython").get_ipython().events.register("post_execute", hand_over)
for variable in ("PATH", "PYTHONPATH"):
    os.environ[variable] = os.pathsep.join(filter(None, [SETTINGS["programs"], os.environ.get(variable)]))
for variable, name in CACHES.items() if SETTINGS["has_own_home"] else []:
    if variable not in os.environ:
        os.environ[variable] = os.path.expanduser("~/.cache/" + name)
        if not os.path.isdir(os.environ[variable]):
            os.makedirs(os.environ[variable])
