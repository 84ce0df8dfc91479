from typing import NoReturn

__version__: str

def main() -> NoReturn:
    """Carries out the command in `sys.argv` and ends the process."""

def run_prebuilt(manifest: str, /) -> NoReturn:
    """What a launcher calls: `hasten run --prebuilt`, with all of `sys.argv` going to the program."""
