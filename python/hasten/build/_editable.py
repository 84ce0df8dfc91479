"""Makes an editable install compile its modules through the import hook, so that no edit is served stale."""

from collections.abc import Sequence

from hasten.build._wheel import Wheel

# Python runs this at every start, so it loads Hasten only when one of the modules is first imported.
HOOK = '''\
"""Written by hasten.build, for an editable install. Without Hasten the modules run as plain Python."""

import sys

MODULES = {modules!a}


class Trigger:
    waiting_for = {{name.partition(".")[0] for name in MODULES}}

    def find_spec(self, name, path=None, target=None):
        if name not in self.waiting_for:
            return None
        self.waiting_for = ()
        from importlib.util import find_spec

        if find_spec("hasten") is None:
            return None
        import hasten

        hasten.install(*MODULES)
        return find_spec(name)


sys.meta_path.insert(0, Trigger())
'''


def add_hook(wheel: Wheel, modules: Sequence[str]) -> None:
    name = f"_hasten_editable_{wheel.distribution}"
    (wheel.directory / f"{name}.py").write_text(HOOK.format(modules=list(modules)))
    (wheel.directory / f"{name}.pth").write_text(f"import {name}\n")
