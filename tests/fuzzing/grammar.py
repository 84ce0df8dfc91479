"""Reads the grammar of the random programs: one file in themes/ for each theme.

An entry starts in the first column, and its indented lines belong to it.

    NAME = A ¦ 3*B        A rule that any theme may use. `3*` is a weight.
    NAME += A ¦ B         Alternatives that exist only in programs of this theme.
    NAME +=               The same, for the one alternative of several lines that is indented below.
    show += A ¦ B         Statements that log the values of these expressions.
    few 2 NAME = A ¦ B    A rule of which each program keeps only so many alternatives.
    var NAME = A ⇒ B      A variable of the case, its first value and, if not itself, what is shown of it.
    global NAME = A ⇒ B   The same at module level. It is shown only if it has a `⇒`.
    needs CPython: A, B   Standalone programs leave out what leads to these words. With none, the theme.
    import, def, class    Python for the top of the program.

A program gets only the variables and definitions that it names. In any of the text, `$NAME` expands a rule,
and every `$1NAME` of one alternative is the same expansion. `writer.py` provides the rules for blocks.
"""

import functools
import math
import re
import textwrap
from dataclasses import dataclass, field, replace
from pathlib import Path

REFERENCE = re.compile(r"\$(\d?)([a-z_]+)")
WORD = re.compile(r"\$?\w+")
# Every program has this theme.
CORE = "core"


@dataclass
class Definition:
    text: str
    shown: str | None = None


@dataclass
class Grammar:
    rules: dict = field(default_factory=dict)
    # For each theme, the alternatives that it adds to each rule.
    additions: dict = field(default_factory=dict)
    kept_alternatives: dict = field(default_factory=dict)
    variables: dict = field(default_factory=dict)
    definitions: dict = field(default_factory=dict)
    # What standalone programs leave out.
    hosted_words: set = field(default_factory=set)
    hosted_themes: set = field(default_factory=set)

    @property
    def themes(self):
        return [theme for theme in self.additions if theme != CORE]

    @functools.cached_property
    def heights(self):
        """For each rule, how deep its shallowest expansion is."""
        heights = dict.fromkeys(self.rules, math.inf)
        while True:
            lower = {name: min(height(text, heights) for text in rule) for name, rule in self.rules.items()}
            if lower == heights:
                return heights
            heights = lower

    def without_cpython(self):
        """The part of it that `--standalone` is meant to take."""
        banned = set(self.hosted_words)

        def is_free(text):
            return banned.isdisjoint(WORD.findall(re.sub(r"\$\d", "$", text)))

        def free_rules(rules):
            return {name: kept for name, rule in rules.items() if (kept := list(filter(is_free, rule)))}

        while True:
            rules = free_rules(self.rules)
            lost = {f"${name}" for name in self.rules if name not in rules}
            for name, each in (self.variables | self.definitions).items():
                if not is_free(f"{each.text} {each.shown}"):
                    lost.add(name)
            if lost <= banned:
                break
            banned |= lost
        additions = {
            theme: free_rules(added)
            for theme, added in self.additions.items()
            if theme not in self.hosted_themes
        }
        return replace(self, rules=rules, additions=additions)

    def read(self, theme, text):
        self.additions[theme] = {}
        for entry in re.findall(r"^(?:@.*\n)*[^\s#].*\n(?: .*\n)*", text, re.MULTILINE):
            self._read_entry(theme, entry.rstrip())

    def _read_entry(self, theme, entry):
        if entry == "needs CPython":
            self.hosted_themes.add(theme)
        elif match := re.fullmatch(r"needs CPython: (.*)", entry):
            self.hosted_words.update(match[1].split(", "))
        elif match := re.fullmatch(r"(from \S+ )?import (.*)", entry):
            for name in match[2].split(", "):
                self.definitions[name] = Definition(f"{match[1] or ''}import {name}")
        elif match := re.match(r"(?:@.*\n)*(?:def|class) (\w+)", entry):
            self._define(self.definitions, match[1], Definition(entry))
        elif match := re.fullmatch(r"(var|global) ((\w+) = .*?)(?: ⇒ (.*))?", entry):
            if match[1] == "var":
                self._define(self.variables, match[3], Definition(match[2], match[4] or match[3]))
            else:
                self._define(self.definitions, match[3], Definition(match[2], match[4]))
        elif match := re.fullmatch(r"(?:few (\d+) )?(\w+) (\+?=)(.*)", entry, re.DOTALL):
            count, name, sign, body = match.groups()
            found = alternatives(body)
            if name == "show":
                name, found = "statement", [f"log.append(repr(({text})))" for text in found]
            if count:
                self.kept_alternatives[name] = int(count)
            if sign == "+=":
                self.additions[theme].setdefault(name, []).extend(found)
            elif name in self.rules and not body.startswith("\n"):
                raise ValueError(f"{theme}: the rule {name} is defined twice")
            else:
                self.rules.setdefault(name, []).extend(found)
        else:
            raise ValueError(f"{theme}: cannot read {entry!r}")

    def _define(self, table, name, definition):
        if name in self.variables or name in self.definitions:
            raise ValueError(f"{name} is defined twice")
        table[name] = definition


def alternatives(body):
    if body.startswith("\n"):
        return [textwrap.dedent(body[1:])]
    found = []
    for text in body.split("¦"):
        weight, text = re.fullmatch(r"(?:(\d+)\*)?(.*)", text.strip()).groups()
        found += [text] * int(weight or 1)
    return found


def height(text, heights):
    return 1 + max((heights.get(name, math.inf) for _, name in REFERENCE.findall(text)), default=0)


@functools.cache
def load(standalone=False):
    if standalone:
        return load().without_cpython()
    grammar = Grammar()
    for path in sorted(Path(__file__).with_name("themes").glob("*.txt")):
        grammar.read(path.stem, path.read_text(encoding="utf-8"))
    return grammar
