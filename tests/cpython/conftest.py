def pytest_terminal_summary(terminalreporter):
    """Prints the figures that docs/correctness.md quotes."""

    def recorded(key):
        reports = terminalreporter.stats.get("passed", [])
        return [value for report in reports for name, value in report.user_properties if name == key]

    say = terminalreporter.write_line
    for suite, ran, native in sorted(recorded("suite")):
        say(f"{suite}: {ran} tests ran, and {native} entered native code")
    if swept := recorded("swept"):
        names, seconds, megabytes, compiled, functions = zip(*swept, strict=True)
        say(f"{len(names)} modules swept in {sum(seconds):.0f} CPU seconds")
        say(f"{sum(compiled)} of {sum(functions)} functions compiled")
        say("slowest: {:.1f} s, {}".format(*max(zip(seconds, names, strict=True))))
        say("largest: {} MB, {}".format(*max(zip(megabytes, names, strict=True))))
