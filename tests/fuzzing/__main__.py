import argparse
import os
import sys
from pathlib import Path

from . import grammar, planted, writer
from .executor import BYTECODE, RUN, STANDALONE, THROUGH_C, WITHOUT_CPYTHON
from .runner import Runner, fuzz
from .trial import Settings


def parse_arguments():
    parser = argparse.ArgumentParser(
        prog="./dev fuzz",
        description="Compares Hasten with CPython on random programs, and shrinks those that differ.",
        epilog="Programs inherit the environment. Each reads its own source on stdin.",
    )
    add = parser.add_argument
    add("--seed", type=int, default=0, help="the first seed (default: 0)")
    add("--count", type=int, default=5000, help="how many programs to try (default: 5000)")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="by default, one for each processor")
    add("--output", type=Path, default=Path("build/fuzz"), help="where failures go (default: build/fuzz)")
    add(
        "--theme", action="append", choices=grammar.load().themes, metavar="NAME", help="use only those named"
    )
    add("--statements", type=int, default=writer.STATEMENTS, help="about how many a case has at most")
    paths = parser.add_mutually_exclusive_group()
    for flag, path, summary in [
        (
            "--standalone",
            STANDALONE,
            "compare the executables of `build --standalone`, and count its refusals",
        ),
        ("--through-c", THROUGH_C, "the same, through `emit c --standalone` and $CC (default: cc)"),
        ("--python-backend", BYTECODE, "compare `run --backend python`"),
    ]:
        paths.add_argument(flag, dest="path", action="store_const", const=path, default=RUN, help=summary)
    add("--no-shrink", action="store_true", help="save failures as they are")
    add("--fresh", action="store_true", help="start Python for each run, instead of forking it")
    add("--print", action="store_true", help="only print the program of the first seed")
    add(
        "--planted",
        nargs="?",
        const="",
        metavar="PATH",
        help="show that each planted bug, or each under this path, is caught within --count programs",
    )
    add("flags", nargs="*", metavar="-- FLAG", help="more flags for Hasten")
    options = parser.parse_args()
    for theme in options.theme or []:
        if theme not in grammar.load(options.path in WITHOUT_CPYTHON).themes:
            parser.error(f"the theme {theme} needs CPython")
    return options


def main():
    options = parse_arguments()
    if options.print:
        print(
            writer.program(
                options.seed, options.theme, options.statements, options.path in WITHOUT_CPYTHON
            ).source,
            end="",
        )
        return 0
    seeds = range(options.seed, options.seed + options.count)
    settings = Settings(options.theme, options.statements, options.flags, options.path)
    if options.planted is not None:
        chosen = [bug for bug in planted.bugs() if bug.file.startswith(options.planted)]
        if not chosen:
            return f"no bug is planted under {options.planted}"
        return 1 if planted.catch_all(chosen, seeds, options.jobs, settings) else 0
    with Runner(options.jobs, settings, fresh=options.fresh) as runner:
        summary = fuzz(runner, seeds, options.output, shrinks=not options.no_shrink)
        print(summary, flush=True)
    return 1 if summary.counts["differ"] else 0


if __name__ == "__main__":
    sys.exit(main())
