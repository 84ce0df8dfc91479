"""Runs a program, and then prints as JSON where each of its kernels last ran."""

import json
import sys
from pathlib import Path

from hasten import directives_of, gpu

file = Path(sys.argv.pop(1))
sys.path[0] = str(file.parent)
names = {"__name__": "__main__", "__file__": str(file)}
exec(compile(file.read_bytes(), file, "exec"), names)
is_kernel = {
    name: any(each.name.endswith(".kernel") for each in directives_of(names[name])) for name in names
}
print(json.dumps({name: gpu.ran_on(names[name]) for name in names if is_kernel[name]}))
