"""Reads the fields that a project's models declare from its source, and writes a model for each name."""

import ast
import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

LOWEST, HIGHEST = -(2**63), 2**63 - 1
BASES = {"BaseModel", "RootModel", "BaseSettings"}


@dataclass(frozen=True)
class Form:
    """The kinds of a field's values, which are none if it is no scalar, and the range of its ints."""

    kinds: frozenset[str] = frozenset()
    low: int = LOWEST
    high: int = HIGHEST

    def __or__(self, other: "Form") -> "Form":
        if not self.kinds or not other.kinds:
            return Form()
        ints = [form for form in (self, other) if "int" in form.kinds] or [self]
        return Form(self.kinds | other.kinds, min(form.low for form in ints), max(form.high for form in ints))

    def limited(self, relation: str, bound: float) -> "Form":
        low = {"ge": math.ceil(bound), "gt": math.floor(bound) + 1}.get(relation, LOWEST)
        high = {"le": math.floor(bound), "lt": math.ceil(bound) - 1}.get(relation, HIGHEST)
        return Form(self.kinds, max(self.low, low), min(self.high, high))


INT, FLOAT, STR, BOOL, NONE = (Form(frozenset({kind})) for kind in ("int", "float", "str", "bool", "none"))
NAMED = {
    **dict.fromkeys(["int", "conint", "StrictInt"], INT),
    **dict.fromkeys(
        ["float", "confloat", "StrictFloat", "FiniteFloat", "PositiveFloat", "NegativeFloat"], FLOAT
    ),
    **dict.fromkeys(["NonNegativeFloat", "NonPositiveFloat"], FLOAT),
    **dict.fromkeys(["str", "constr", "StrictStr"], STR),
    **dict.fromkeys(["bool", "StrictBool"], BOOL),
    "PositiveInt": INT.limited("gt", 0),
    "NegativeInt": INT.limited("lt", 0),
    "NonNegativeInt": INT.limited("ge", 0),
    "NonPositiveInt": INT.limited("le", 0),
}


def last_name(node: ast.expr) -> str:
    if isinstance(node, ast.Call | ast.Subscript):
        return last_name(node.func if isinstance(node, ast.Call) else node.value)
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def number_of(node: ast.expr) -> float | None:
    try:
        value = ast.literal_eval(node)
    except (ValueError, TypeError):
        return None
    return value if isinstance(value, int | float) and abs(value) < math.inf else None


def constrained(form: Form, call: ast.expr | None) -> Form:
    """By `Field(ge=0)`, `conint(ge=0)` or `Ge(0)`."""
    if not isinstance(call, ast.Call):
        return form
    bounds = [(keyword.arg or "", keyword.value) for keyword in call.keywords]
    for relation, node in bounds + [(last_name(call).lower(), node) for node in call.args]:
        if (bound := number_of(node)) is not None:
            form = form.limited(relation, bound)
    return form


def form_of(node: ast.expr, aliases: dict[str, Form]) -> Form:
    if isinstance(node, ast.Constant):
        return NONE if node.value is None else aliases.get(str(node.value), Form())
    if isinstance(node, ast.BinOp):
        return form_of(node.left, aliases) | form_of(node.right, aliases)
    if not isinstance(node, ast.Subscript):
        return constrained(aliases.get(last_name(node), Form()), node)
    first, *others = node.slice.elts or [node.slice] if isinstance(node.slice, ast.Tuple) else [node.slice]
    if last_name(node) not in ("Annotated", "Optional", "Union"):
        return Form()
    form = form_of(first, aliases)
    for other in others:
        form = constrained(form, other) if last_name(node) == "Annotated" else form | form_of(other, aliases)
    return form | NONE if last_name(node) == "Optional" else form


def aliases_in(trees: list[ast.Module]) -> dict[str, Form]:
    aliases = dict(NAMED)
    # A module comes before those that it imports.
    for tree in reversed(trees):
        for node in tree.body:
            target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "name", None)
            value = getattr(node, "value", None)
            if isinstance(target, ast.Name) and value and (form := form_of(value, aliases)).kinds:
                aliases[target.id] = form
    return aliases


def models_among(classes: list[ast.ClassDef]) -> list[ast.ClassDef]:
    names = set(BASES)
    while True:
        found = [each for each in classes if any(last_name(base) in names for base in each.bases)]
        if names.issuperset(each.name for each in found):
            return found
        names.update(each.name for each in found)


def declared(owner: ast.ClassDef) -> Iterator[tuple[str, ast.AnnAssign]]:
    for node in owner.body:
        if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
            yield node.target.id, node


def names_in(owner: ast.ClassDef) -> set[str]:
    """Those that its instances may have."""
    names = {name for name, _ in declared(owner)}
    names.update(node.name for node in owner.body if isinstance(node, ast.FunctionDef))
    stores = (node for node in ast.walk(owner) if isinstance(node, ast.Attribute))
    return names | {
        node.attr for node in stores if isinstance(node.ctx, ast.Store) and last_name(node.value) == "self"
    }


def model_of(index: int, name: str, form: Form) -> str:
    if form.kinds == {"int"} and (form.low, form.high) != (LOWEST, HIGHEST) and form.low <= form.high:
        read = f"bounded_field(owner, {name!r}, {form.low}, {form.high})"
    elif form.kinds:
        read = f"typed_field(owner, {name!r}, {' '.join(sorted(form.kinds))!r})"
    else:
        read = f"any_field(owner, {name!r})"
    return f"@model('object.{name}.__attribute__')\ndef field_{index}(owner):\n    return {read}\n"


def models(sources: dict[str, bytes]) -> str:
    with warnings.catch_warnings(action="ignore"):
        trees = [ast.parse(text) for text in sources.values()]
    classes = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    ours, aliases = models_among(classes), aliases_in(trees)
    # The compiler has faster ways for the instances of other classes.
    theirs = set().union(*(names_in(each) for each in classes if each not in ours))
    forms: dict[str, Form] = {}
    for owner in ours:
        for name, node in declared(owner):
            if not name.startswith("_") and name not in theirs and last_name(node.annotation) != "ClassVar":
                form = constrained(form_of(node.annotation, aliases), node.value)
                forms[name] = forms.get(name, form) | form
    return "".join(model_of(index, *field) for index, field in enumerate(sorted(forms.items())))
