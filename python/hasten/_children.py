"""What a process that `multiprocessing` has started afresh does with its parent's `Bequest`."""

from hasten import _hook, _libraries


def arrive(settings: "_hook.Settings | str") -> _hook.Bequest:
    """The result takes the bequest's place, and so reaches this process's own children."""
    if isinstance(settings, str):
        _libraries.serve_prebuilt(settings)
        return _hook.Bequest(settings)
    names, roots, is_native, _hook.finder.flags, compiles_main = settings
    if is_native is not None:
        _hook.native_import(is_native)
    for root in roots:
        _hook.add_import_root(root)
    _hook.add_names(names)
    if compiles_main:
        _libraries.take_over_main()
    return _hook.Bequest(settings)
