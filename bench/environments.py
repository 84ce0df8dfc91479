"""Virtual environments of this interpreter that hold what a study compares with. None has Hasten."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from bench.contenders import ENVIRONMENTS, tool
from bench.measure import Failure


@dataclass(frozen=True)
class Environment:
    purpose: str
    requirements: Sequence[str]

    @property
    def name(self) -> str:
        return f"{self.purpose}{sys.version_info.major}.{sys.version_info.minor}{sys.abiflags}"

    @property
    def python(self) -> str:
        return tool(self.name)

    def pip(self, *arguments: str) -> None:
        print("==> pip", *arguments, file=sys.stderr)
        if subprocess.run([self.python, "-m", "pip", "-q", *arguments]).returncode != 0:
            raise Failure("not installed", f"pip {arguments[0]} failed; its message is above")

    def ensure(self) -> None:
        prefix = ENVIRONMENTS / self.name
        stamp, wanted = prefix / "request", " ".join([sys.base_prefix, *self.requirements])
        if stamp.exists() and stamp.read_text() == wanted:
            return
        shutil.rmtree(prefix, ignore_errors=True)
        subprocess.run([sys.executable, "-m", "venv", prefix], check=True)
        self.pip("install", *self.requirements)
        stamp.write_text(wanted)

    def versions(self, *packages: str) -> str:
        code = f"import importlib.metadata as m; print(', '.join(p+' '+m.version(p) for p in {packages}))"
        return subprocess.check_output([self.python, "-c", code], text=True).strip()
