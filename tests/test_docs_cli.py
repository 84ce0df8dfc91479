"""docs/cli.md has the commands and options that `--help` has, and no others."""

import re

import pytest

from harness import ROOT, Sandbox

PAGE = (ROOT / "docs/cli.md").read_text()
OPTION = re.compile(r"(?<![\w-])(--[a-z][a-z0-9-]*|-[A-Za-z](?![\w-]))")


def read_help(sandbox, words):
    """Gives each command from `words` down, with the spellings of each of its options."""
    result = sandbox.hasten(*words, "--help")
    assert result.status == 0, result.stderr
    blocks = {
        title.lower(): body for title, body in re.findall(r"^(\w+):\n((?: .*\n)+)", result.stdout, re.M)
    }
    rows = re.findall(r"^ {2,10}(-[\w-]+(?:, *-[\w-]+)*)", blocks["options"], re.M)
    yield words, [set(OPTION.findall(row)) for row in rows if "--help" not in row]
    for name in re.findall(r"^  (\w+)", blocks.get("subcommands", ""), re.M):
        yield from read_help(sandbox, (*words, name))


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    found = dict(read_help(Sandbox(tmp_path_factory.mktemp("help")), ()))
    assert {"-o", "--output"} in found["kernel", "build"], "the help was misread"
    return found


def sections():
    return dict(re.findall(r"^## (.+)\n((?:(?!## ).*\n)*)", PAGE, re.M))


def code_in(text):
    """The lines of its code blocks, and its spans of code."""
    parts = text.split("```")
    lines = [line.partition(" #")[0] for block in parts[1::2] for line in block.splitlines()[1:]]
    return lines + re.findall(r"`([^`]+)`", "".join(parts[::2]))


def options_in(text):
    """Leaves out those of `python`, and what follows `--`."""
    ours = (code.partition("-- ")[0] for code in code_in(text) if not code.startswith("python "))
    return {option for code in ours for option in OPTION.findall(code)}


def section_of(words):
    title = words[0] if words else "Global options"
    found = [text for heading, text in sections().items() if title in heading.split(" and ")]
    assert len(found) == 1, f"docs/cli.md needs one section on `{title}`"
    return found[0]


def test_every_command_and_option_is_in_its_section(commands):
    missing = []
    for words, options in commands.items():
        command, text = " ".join(["hasten", *words]), section_of(words)
        if words and not any(f"{code} ".startswith(f"{command} ") for code in code_in(text)):
            missing.append(command)
        missing += [
            f"{command} {min(spellings)}" for spellings in options if not spellings & options_in(text)
        ]
    assert missing == []


def test_every_option_on_the_page_exists(commands):
    def spellings(*scopes):
        return {"--help"}.union(*(each for words in scopes for each in commands[words]))

    assert options_in(PAGE) - spellings(*commands) == set()
    for heading, text in sections().items():
        own = [words for words in commands if words and words[0] in heading.split(" and ")]
        assert own or not heading.islower(), f"there is no command `{heading}`"
        if own:
            first_cells = "\n".join(re.findall(r"^\| (`-.*?) \|", text, re.M))
            assert options_in(first_cells) - spellings((), *own) == set(), heading


def test_every_command_line_on_the_page_exists(commands):
    lines = [code for code in code_in(PAGE) if code.startswith("hasten ")]
    assert len(lines) > 20
    for line in lines:
        words = ()
        for word in line.split()[1:]:
            has_subcommands = any(other[:-1] == words for other in commands if other)
            if not (has_subcommands and re.fullmatch("[a-z]+", word)):
                break
            words += (word,)
            assert words in commands, line
        known = {"--help"}.union(*commands[()], *commands[words or ("run",)])
        assert options_in(f"`{line}`") - known == set(), line
