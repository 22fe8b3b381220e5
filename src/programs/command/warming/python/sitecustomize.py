"""Python runs this as it starts, since xmlmin has put its folder first in PYTHONPATH. Any version must parse it."""

import os
import sys

if sys.version_info >= (3, 9):  # noqa: UP036
    import xmlmin_start

# From here on, neither the program nor its children may see that this folder was there.
sys.path.remove(os.path.dirname(__file__))
if ":" in os.environ["PYTHONPATH"]:
    os.environ["PYTHONPATH"] = os.environ["PYTHONPATH"].split(":", 1)[1]
else:
    del os.environ["PYTHONPATH"]
task = os.environ.pop("XMLMIN_PYTHON")
for name in [name for name in os.environ if name.startswith("XMLMIN_HIDDEN_")]:
    os.environ[name.replace("XMLMIN_HIDDEN_", "", 1)] = os.environ.pop(name)

# This file hides the installation's own of the same name.
this = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = this

if sys.version_info >= (3, 9):  # noqa: UP036
    xmlmin_start.start(task)
