"""What a process that `multiprocessing` has started afresh does with its parent's `Bequest`."""

import sys

from hasten import _hook, _libraries
from hasten._live_code import MAIN_IN_CHILD


def arrive(settings: "_hook.Settings") -> _hook.Bequest:
    """The result takes the bequest's place, and so reaches this process's own children."""
    names, roots, is_native, _hook.finder.flags, compiles_main = settings
    if is_native is not None:
        _hook.native_import(is_native)
    for root in roots:
        _hook.add_import_root(root)
    _hook.install(*names)
    if compiles_main and MAIN_IN_CHILD in sys.modules:
        _libraries.take_over_main()
    return _hook.Bequest(settings)
