"""Python runs this as it starts, since its folder is on PYTHONPATH. It must also run on Python 2.7."""

import os
import sys

if hasattr(sys, "addaudithook") and "CMBUILD_OPENED_FILES" in os.environ:
    import cmbuild_opened_files

    cmbuild_opened_files.report(os.environ["CMBUILD_OPENED_FILES"], os.environ["CMBUILD_STEP_FOLDER"])

# The program gets the search path that it would have had, and any sitecustomize that this one hides.
_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _here]
_this = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = _this
