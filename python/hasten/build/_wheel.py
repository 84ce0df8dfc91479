"""Unpacks a wheel, and packs it again with what has been added."""

import base64
import contextlib
import csv
import fcntl
import hashlib
import io
import os
import shutil
import sys
import sysconfig
import tempfile
import time
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from hasten.build._compile import source_at

# The first moment that a zip file can hold.
ZIP_EPOCH = 315532800


@contextlib.contextmanager
def staging_directory() -> Iterator[Path]:
    """It is in the project, so that its configuration applies, and at one path, for the cache."""
    stage = Path("build", f"hasten-wheel.{sys.implementation.cache_tag}").absolute()
    with open("pyproject.toml", "rb") as lock, contextlib.ExitStack() as cleanup:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(stage, ignore_errors=True)
        try:
            stage.mkdir(parents=True)
        except OSError:
            # The project is read-only.
            stage = Path(cleanup.enter_context(tempfile.TemporaryDirectory()), "wheel")
            shutil.copy("pyproject.toml", stage.parent)
        cleanup.callback(shutil.rmtree, stage, ignore_errors=True)
        yield stage


class Wheel:
    def __init__(self, file: Path, directory: Path) -> None:
        self.directory = directory
        *self.name_parts, python, abi, platform = file.stem.split("-")
        self.tag = f"{python}-{abi}-{platform}"
        with zipfile.ZipFile(file) as archive:
            for member in archive.infolist():
                path = Path(archive.extract(member, directory))
                if not member.is_dir():
                    path.chmod(0o755 if member.external_attr >> 16 & 0o100 else 0o644)
        (self.metadata,) = directory.glob("*.dist-info")

    @property
    def distribution(self) -> str:
        """The project's name, as a part of a module's."""
        return self.name_parts[0].replace(".", "_")

    def copy_metadata(self, directory: str) -> str:
        shutil.copytree(
            self.metadata, Path(directory, self.metadata.name), ignore=shutil.ignore_patterns("RECORD")
        )
        return self.metadata.name

    def let_python_run(self, modules: Sequence[str]) -> None:
        """`python -m` refuses a top-level extension, until that has put in its finder."""
        sources = {name: source_at(self.directory / name) for name in modules}
        names = [name for name, file in sources.items() if file and b"__main__" in file.read_bytes()]
        if names:
            (self.directory / f"{self.distribution}_hasten.pth").write_text(
                "import sys; sys.argv[:1] == ['-m'] "
                f"and (name := sys.orig_argv[-len(sys.argv)].removeprefix('-m')) in {names!a} "
                "and (util := __import__('importlib.util').util).module_from_spec(util.find_spec(name))\n"
            )

    def tag_for_this_interpreter(self) -> None:
        python = f"cp{sys.version_info.major}{sys.version_info.minor}"
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        self.tag = f"{python}-{python}{sys.abiflags}-{platform}"
        file = self.metadata / "WHEEL"
        lines = file.read_text(encoding="utf-8").splitlines()
        lines = [line for line in lines if line and not line.startswith(("Tag:", "Root-Is-Purelib:"))]
        file.write_text(
            "\n".join([*lines, "Root-Is-Purelib: false", f"Tag: {self.tag}", ""]), encoding="utf-8"
        )

    def pack(self, directory: Path) -> str:
        """Returns the file's name."""
        name = "-".join([*self.name_parts, self.tag]) + ".whl"
        record = self.metadata / "RECORD"
        files = [path for path in self.directory.rglob("*") if path.is_file() and path != record]
        moment = time.gmtime(max(int(os.environ.get("SOURCE_DATE_EPOCH", time.time())), ZIP_EPOCH))[:6]
        listing = io.StringIO()
        rows = csv.writer(listing, lineterminator="\n")
        directory.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(directory / name, "w") as archive:

            def add(path: Path, content: bytes, mode: int) -> None:
                member = zipfile.ZipInfo(str(path.relative_to(self.directory)), moment)
                member.external_attr = (0o100755 if mode & 0o100 else 0o100644) << 16
                archive.writestr(member, content, zipfile.ZIP_DEFLATED)

            for path in sorted(files, key=lambda path: (self.metadata in path.parents, path)):
                content = path.read_bytes()
                digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
                rows.writerow([path.relative_to(self.directory), f"sha256={digest}", len(content)])
                add(path, content, path.stat().st_mode)
            rows.writerow([record.relative_to(self.directory), "", ""])
            add(record, listing.getvalue().encode(), 0)
        return name
