"""The alias, for a Python that has no hook yet. `hasten test` puts this directory on the path of its own."""

import sys

import hasten

sys.modules[__name__] = hasten
