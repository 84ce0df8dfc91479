"""Makes a program smaller for as long as it keeps some property."""

import ast
import functools

COMPOUND = ast.If | ast.For | ast.While | ast.Try | ast.With


def replacement(items, start, size, others):
    """Like all the reductions, yields after a change, and undoes it unless told to keep it."""
    before = items[:]
    items[start : start + size] = others
    if not (yield):
        items[:] = before


def statement_reductions(node):
    for name, body in ast.iter_fields(node):
        if not (isinstance(body, list) and body and isinstance(body[0], ast.stmt)):
            continue
        for start in reversed(range(len(body))):
            statement = body[start]
            if len(body) > 1 or name == "orelse":
                yield from replacement(body, start, 1, [])
            elif not isinstance(statement, ast.Pass):
                yield from replacement(body, start, 1, [ast.Pass()])
            if statement in body and isinstance(statement, COMPOUND):
                yield from replacement(body, start, 1, statement.body)
    # Backwards, so that uses go before their definitions.
    for child in reversed(list(ast.iter_child_nodes(node))):
        yield from statement_reductions(child)


def is_value(node):
    return isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)


def simpler(node):
    if isinstance(node, ast.Constant | ast.Name | ast.Attribute):
        return []
    return node.args if isinstance(node, ast.Call) else list(filter(is_value, ast.iter_child_nodes(node)))


def expression_reductions(node):
    for name, child in ast.iter_fields(node):
        if name in ("elts", "args") and isinstance(node, ast.Tuple | ast.List | ast.Call):
            for start in reversed(range(len(child))):
                item = child[start]
                yield from replacement(child, start, 1, [])
                for part in simpler(item):
                    if item in child:
                        yield from replacement(child, start, 1, [part])
        elif is_value(child):
            for part in simpler(child):
                setattr(node, name, part)
                if (yield):
                    break
                setattr(node, name, child)
    for child in ast.iter_child_nodes(node):
        yield from expression_reductions(child)


def shrink(source, holds, attempts=400):
    """The smallest program found for which `holds` is true, asking it at most so many times."""

    @functools.cache
    def is_kept(text):
        return is_kept.cache_info().currsize < attempts and holds(text)

    tree = ast.parse(source)
    while True:
        before = source
        for reductions in statement_reductions, expression_reductions:
            steps, keep = reductions(tree), None
            try:
                while True:
                    steps.send(keep)
                    text = ast.unparse(tree) + "\n"
                    if keep := is_kept(text):
                        source = text
            except StopIteration:
                pass
        if source == before:
            return source
