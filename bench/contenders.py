"""How each implementation is installed, and how it compiles and runs a workload.

Commands run in an empty directory that holds a copy of the source. In them `{name}` is the workload's name.
"""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENTS = Path(os.environ.get("HASTEN_ENVS") or HERE.parent / ".envs").resolve()
HASTEN_NAME = "Hasten"


@dataclass(frozen=True)
class Contender:
    name: str
    version: tuple[str, ...]  # A command whose first line of output is the version.
    run: tuple[str, ...]  # Is followed by the size.
    compile: tuple[str, ...] = ()
    suffix: str = ".py"
    cache_variable: str = ""  # Moves its cache, which has to start empty.
    project_file: str = ""  # The text of a pyproject.toml to put beside the source.
    note: str = ""

    def installed_version(self) -> str | None:
        try:
            result = subprocess.run(self.version, capture_output=True, text=True, check=True)
        except (OSError, subprocess.CalledProcessError):
            return None
        return result.stdout.partition("\n")[0]


def tool(peer: str, program: str = "python") -> str:
    return str(ENVIRONMENTS / peer / "bin" / program)


def package_version(peer: str, package: str) -> tuple[str, ...]:
    return tool(peer), "-c", f"import importlib.metadata as m; print({package!r}, m.version({package!r}))"


def hasten(command: tuple[str, ...]) -> Contender:
    return Contender(
        HASTEN_NAME,
        version=(*command, "--version"),
        compile=(*command, "build", "--warm", "{name}.py"),
        run=(*command, "run", "{name}.py", "--"),
        cache_variable="HASTEN_CACHE_DIR",
    )


TWIN = Contender(
    "C++",
    version=("g++", "--version"),
    compile=("g++", "-O2", "-std=c++20", "{name}.cpp", "-o", "{name}"),
    run=("./{name}",),
    suffix=".cpp",
    cache_variable="CCACHE_DIR",
    note="The twin of each workload, written in C++ and built with `g++ -O2 -std=c++20`.",
)
CPYTHON = Contender("CPython", version=(sys.executable, "-VV"), run=(sys.executable, "{name}.py"))

# An extension module cannot be __main__, so its guarded call of main() is made from outside.
_IMPORT_AND_RUN = ("-c", "import {name} as m; assert m.__file__.endswith('.so'); getattr(m, 'main', int)()")

PEERS = {
    "cpython": CPYTHON,
    "pypy": Contender(
        "PyPy",
        version=(tool("pypy"), "-c", "import sys; print(*sys.version.split())"),
        run=(tool("pypy"), "{name}.py"),
        note="Its times include its JIT compiler's.",
    ),
    "mypyc": Contender(
        "mypyc",
        version=package_version("mypyc", "mypy"),
        compile=(tool("mypyc", "mypyc"), "{name}.py"),
        run=(tool("mypyc"), *_IMPORT_AND_RUN),
    ),
    "cython": Contender(
        "Cython",
        version=package_version("cython", "Cython"),
        compile=(tool("cython", "cythonize"), "--inplace", "-3", "{name}.py"),
        run=(tool("cython"), *_IMPORT_AND_RUN),
    ),
    "numba": Contender(
        "Numba",
        version=package_version("numba", "numba"),
        run=(tool("numba"), str(HERE / "with_numba.py"), "{name}.py"),
        cache_variable="NUMBA_CACHE_DIR",
        note="It needs decorators, so every top-level function is wrapped in `njit(cache=True)` "
        "automatically; one that it rejects runs as Python, as do methods and module-level code. "
        "Its first run also compiles.",
    ),
    "ppy": Contender(
        "PPy",
        version=package_version("ppy", "ppy-lang"),
        compile=(tool("ppy", "ppy"), "build", "--warm", "{name}.py"),
        run=(tool("ppy", "ppy"), "run", "{name}.py", "--"),
        cache_variable="PPY_CACHE_DIR",
        project_file="[tool.ppy]\nstrict = false\n",
        note="Configured with `strict = false`, which lets it accept unannotated code.",
    ),
}


def install_commands(peer: str) -> list[list[str]]:
    prefix = str(ENVIRONMENTS / peer)
    if peer == "pypy":
        if pypy := shutil.which("pypy3"):
            return [[pypy, "-m", "venv", "--clear", "--without-pip", prefix]]
        return [
            ["micromamba", "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", "pypy"]
        ]
    packages = {
        "mypyc": ["mypy", "setuptools"],
        "cython": ["Cython", "setuptools"],
        "numba": ["numba"],
        "ppy": ["ppy-lang[llvm]"],
    }[peer]
    return [
        [sys.executable, "-m", "venv", "--clear", prefix],
        [tool(peer), "-m", "pip", "install", "-q", *packages],
    ]


def install(peer: str) -> bool:
    """Makes the peer's environment unless it is there, and says whether it now works."""
    if PEERS[peer].installed_version() is None:
        try:
            for command in install_commands(peer):
                print("==>", *command, file=sys.stderr)
                subprocess.run(command, check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            print(f"error: cannot install {peer}: {error}", file=sys.stderr)
    version = PEERS[peer].installed_version()
    print(f"{peer}: {version or 'not installed'}")
    return version is not None
