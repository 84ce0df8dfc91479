"""Writes the program of a seed: one case of a few themes, and code that runs it on many arguments."""

import random
import re
import textwrap
from dataclasses import dataclass

from . import grammar

CASE = "case"
PARAMETERS = ["a", "b", "n"]
# How often a theme's alternative is preferred to one of the rule's own.
THEMED_STATEMENTS, THEMED_EXPRESSIONS = 0.8, 0.3
# Compiling is nearly all of the cost, and grows with these.
STATEMENTS, NESTING = 4, 2


@dataclass
class Program:
    source: str
    themes: list
    # The function whose status says how native the program is.
    case: str


def indent(text):
    return textwrap.indent(text, "    ")


def names_in(text):
    """Attributes and the starts of strings are left out. Another false match only costs a definition."""
    return list(dict.fromkeys(re.findall(r"(?<![\w.'\\%])[A-Za-z_]\w*\b(?!')", text)))


class Writer:
    def __init__(self, rng, rules, themes, statements):
        self.rng = rng
        self.grammar = rules
        self.additions = [self.grammar.additions[theme] for theme in themes]
        self.rules = dict(self.grammar.rules)
        for name, count in self.grammar.kept_alternatives.items():
            self.rules[name] = rng.sample(self.rules[name], count)
        # Each theme gets a statement before any gets a second.
        self.unused = [added for added in self.additions if "statement" in added]
        self.statements_left = rng.randint((statements + 1) // 2, statements)
        self.nesting = 0
        # The statements that may leave the code being written.
        self.exits = []

    def choose(self, name, depth):
        rule = self.rules[name]
        if depth <= 0:
            heights = [grammar.height(text, self.grammar.heights) for text in rule]
            lowest = min(heights)
            return self.rng.choice([text for text, h in zip(rule, heights, strict=True) if h == lowest])
        added = [each[name] for each in self.additions if name in each]
        if added and self.rng.random() < (THEMED_STATEMENTS if name == "statement" else THEMED_EXPRESSIONS):
            rule = self.rng.choice(added)
        return self.rng.choice(rule)

    def expand(self, text, depth=3):
        shared = {}

        def replace(match):
            number, name = match.groups()
            if not number or match[0] not in shared:
                shared[match[0]] = self.expansion(name, depth)
            margin = re.match(" *", text[text.rfind("\n", 0, match.start()) + 1 :])[0]
            return shared[match[0]].replace("\n", "\n" + margin)

        return grammar.REFERENCE.sub(replace, text)

    def expansion(self, name, depth):
        match name:
            case "block":
                return self.block(self.exits)
            case "loop_block":
                return self.block([*self.exits, "break", "continue"])
            case "closed_block":
                return self.block([])
            case "counter":
                return f"k{self.nesting}"
        return self.expand(self.choose(name, depth), depth - 1)

    def block(self, exits):
        outer, self.exits = self.exits, exits
        self.nesting += 1
        statements = [self.statement()]
        while self.statements_left > 0 and self.rng.random() < 0.4:
            statements.append(self.statement())
        if exits and self.rng.random() < 0.2:
            leave = self.expand(f"if $test: {self.rng.choice(exits)}", 2)
            statements.insert(self.rng.randint(0, len(statements)), leave)
        self.nesting -= 1
        self.exits = outer
        return "\n".join(statements)

    def statement(self):
        may_nest = self.nesting < NESTING and self.statements_left > 0
        if may_nest and self.rng.random() < 0.25:
            return self.expand(self.choose("compound", 1))
        self.statements_left -= 1
        text = self.rng.choice(self.unused.pop()["statement"]) if self.unused else self.choose("statement", 1)
        while "block" in text and self.nesting > NESTING:
            text = self.choose("statement", 1)
        text = self.expand(text, self.rng.randint(2, 4))
        # Unguarded, an error hides the rest of the case. Guarded, the code is not what most programs have.
        if self.rng.random() < 0.3:
            return f"try:\n{indent(text)}\nexcept Exception as error:\n    log.append(repr(error))"
        return text

    def body(self):
        statements = []
        while self.statements_left > 0 or self.unused:
            statements.append(self.statement())
        return "\n".join(statements)

    def needed(self, text, table):
        """The entries of the table that the text leads to, expanded, each after those that it needs."""
        found, seen = {}, set()

        def visit(text):
            for name in names_in(text):
                if name in table and name not in seen:
                    seen.add(name)
                    expanded = self.expand(table[name].text, 2)
                    visit(expanded)
                    visit(table[name].shown or "")
                    found[name] = expanded

        visit(text)
        return found

    def program(self, is_function):
        self.exits = ["return STATE"] if is_function else []
        body = self.body()
        # A theme's expressions name variables, which first values and definitions cannot rely on.
        self.additions = []
        variables = self.needed(body, self.grammar.variables)
        body = "\n".join([*variables.values(), body])
        shown = [self.grammar.variables[name].shown for name in variables]
        driver = self.expand("$function_driver" if is_function else "$module_driver", 4)
        definitions = self.needed("\n".join([body, *shown, driver]), self.grammar.definitions)
        shown += filter(None, (self.grammar.definitions[name].shown for name in definitions))
        body = declare_outer(body, [*PARAMETERS, *variables], "nonlocal" if is_function else "global")
        source = re.sub(r"^( *)BODY$", lambda match: textwrap.indent(body, match[1]), driver, flags=re.M)
        source = source.replace("STATE", ", ".join(["a", "b", *shown]))
        return "\n".join([*definitions.values(), source, ""])


def declare_outer(body, variables, keyword):
    """Replaces `nonlocal *` by a declaration of the variables that the rest of its function names."""

    def declaration(match):
        rest = re.match(rf"(?:\n{match[1]}.*)*", body[match.end() :])[0]
        names = [name for name in names_in(rest) if name in variables]
        return match[1] + (f"{keyword} {', '.join(names)}" if names else "pass")

    return re.sub(r"^( *)nonlocal \*$", declaration, body, flags=re.M)


def program(seed, themes=None, statements=STATEMENTS, standalone=False):
    """Consecutive seeds lead with each theme in turn, and mix in up to two others."""
    rng = random.Random(seed)
    rules = grammar.load(standalone)
    known = themes or rules.themes
    chosen = [known[seed % len(known)], *rng.choices(known, k=rng.choice([0, 1, 1, 2]))]
    chosen = list(dict.fromkeys(chosen))
    is_function = rng.random() < 0.88
    source = Writer(rng, rules, chosen, statements).program(is_function)
    return Program(source, chosen, CASE if is_function else "<module>")
