from typing import NoReturn

__version__: str

def main() -> NoReturn:
    """Carries out the command in `sys.argv` and ends the process."""
