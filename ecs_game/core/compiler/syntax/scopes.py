"""Which names a piece of syntax reads and binds."""

import ast
from collections.abc import Iterator
from typing import Any

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Everything under a node, but for what is inside the functions and classes that it defines."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, DEFINITIONS):
            yield from own_nodes(child)


def parameters(definition: Any) -> list[str]:
    """In the order of a code object's `co_varnames`."""
    given = definition.args
    every = *given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg
    return [each.arg for each in every if each]


def bound_by(*statements: ast.AST) -> set[str]:
    """The names that statements bind, or unbind, in their own scope."""
    found: set[str] = set()
    pending = list(statements)
    for node in pending:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            found.add(node.id)
        elif isinstance(node, ast.alias):
            found.add(node.asname or node.name.partition(".")[0])
        elif isinstance(name := getattr(node, "name", None) or getattr(node, "rest", None), str):
            found.add(name)
        if isinstance(node, ast.comprehension):
            pending += node.iter, *node.ifs
        elif not isinstance(node, DEFINITIONS):
            pending += ast.iter_child_nodes(node)
    return found


def mentioned_in(node: ast.AST) -> set[str]:
    """The names that it may take from the scope around it."""
    if isinstance(node, ast.Name):
        return {node.id}
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        body = node.body if isinstance(node.body, list) else [node.body]
        inside = set().union(*map(mentioned_in, body)) - bound_by(*body) - set(parameters(node))
        outside = [each for each in ast.iter_child_nodes(node) if each not in body]
        return inside.union(*map(mentioned_in, outside))
    found = set().union(*map(mentioned_in, ast.iter_child_nodes(node)))
    if isinstance(node, COMPREHENSIONS):
        found -= bound_by(*(each.target for each in node.generators))
        found |= mentioned_in(node.generators[0].iter)
    return found


def captured_by(node: ast.AST) -> set[str]:
    """The names that closures which are made inside it may read after it has ended."""
    if isinstance(node, (*DEFINITIONS, ast.GeneratorExp)):
        return mentioned_in(node)
    return set().union(*map(captured_by, ast.iter_child_nodes(node)))


def copied(node: Any) -> Any:
    """As `copy.deepcopy` of a tree or a list of them, which takes ten times as long."""
    if type(node) is list:
        return [copied(each) for each in node]
    if not isinstance(node, ast.AST) or not vars(node):
        return node
    made = type(node).__new__(type(node))
    made.__dict__ = {name: copied(value) for name, value in vars(node).items()}
    return made
