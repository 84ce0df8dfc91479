"""The published packages that `./dev packages` compiles, and the environment in which they run."""

import hashlib
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.contenders import ENVIRONMENTS
from bench.environments import Environment
from bench.measure import Failure

# For the suites, for mypyc, and for pip to read the sdists' metadata.
ENVIRONMENT = Environment(
    "packages", ["pytest>=9", "hypothesis", "mypy~=2.5.0", "setuptools>=77", "flit_core>=3.11"]
)
PYTHON = ENVIRONMENT.python


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    sha256: str  # Of the sdist.
    target: str  # What is compiled: a file or a package's directory in the sdist.
    suite: str  # What pytest is given.
    size: int  # The argument of its workload.

    def unpack(self, parent: Path) -> Path:
        """Returns the top directory of a new copy of the sdist, which is downloaded the first time."""
        stem = f"{self.name}-{self.version}"
        archive = ENVIRONMENTS / "sdists" / f"{stem}.tar.gz"
        if not archive.exists():
            options = [
                "--no-deps",
                "--no-build-isolation",
                "--no-binary",
                self.name,
                "-d",
                str(archive.parent),
            ]
            ENVIRONMENT.pip("download", *options, f"{self.name}=={self.version}")
        if hashlib.sha256(archive.read_bytes()).hexdigest() != self.sha256:
            raise Failure("not installed", f"{archive} does not have the SHA-256 that is pinned")
        parent.mkdir(parents=True)
        subprocess.run(["tar", "--no-same-owner", "-xf", archive, "-C", parent], check=True)
        return parent / stem


PACKAGES = [
    Package(
        "chess",
        "2.0.0",
        "071e69c865878394d0a17523781049b2a0d86fc32eb08a35659427c03f041299",
        target="chess",
        suite="tests",
        size=40,
    ),
    Package(
        "diff_match_patch",
        "20241021",
        "beae57a99fa48084532935ee2968b8661db861862ec82c6f21f4acdd6d835073",
        # The package also holds its tests.
        target="diff_match_patch/diff_match_patch.py",
        suite="diff_match_patch/tests/diff_match_patch_test.py",
        size=20,
    ),
    Package(
        "idna",
        "3.22",
        "136575f565152762663bf6bd8c7f11b78fc2e31c9b7bc2305c5a7bc61b7788ed",
        target="idna",
        suite="tests",
        size=10000,
    ),
    Package(
        "sqids",
        "0.5.2",
        "5ac08f0c5c9b6814bc2e7c79ee5931e0849d25d95c50e415771b022a44f58af9",
        target="sqids",
        suite="tests",
        size=10000,
    ),
]
