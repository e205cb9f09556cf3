"""What a file mentions: the modules that it imports, and the text that may name other files."""

import ast
import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ecs_game.core.errors import InputError

_DATA = {".toml", ".json", ".tmx", ".tsx", ".tx", ".tmj", ".tsj", ".tj", ".xml"}
_QUOTED = re.compile(r""""((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'""")
_BLANK = re.compile(r"\{[^{}]*\}|%\d*[sdi]")
_BY_NAME = {"import_module", "iter_modules", "walk_packages", "__import__"}
_LONGEST_NAME = 260


class Import(NamedTuple):
    module: str
    names: tuple[str, ...] = ()
    level: int = 0
    """The dots before it."""

    def __str__(self) -> str:
        names = ", ".join(self.names)
        return f"from {self.module} import {names}" if names else f"import {self.module}"


@dataclass
class Mentions:
    texts: set[str] = field(default_factory=set)
    """With a * wherever the program fills something in."""
    imports: list[Import] = field(default_factory=list)
    imports_by_name: bool = False


def mentions_in(path: Path) -> Mentions:
    found, suffix = Mentions(), path.suffix.lower()
    if suffix == ".py":
        try:
            tree = ast.parse(path.read_bytes())
        except (SyntaxError, ValueError) as error:
            raise InputError(f"{path}: {error}") from None
        for node in _run_nodes(tree):
            _note(node, found)
    elif suffix in _DATA:
        for double, single in _QUOTED.findall(path.read_text("utf-8", "replace")):
            found.texts |= {html.unescape(double), single}
            with suppress(ValueError):
                found.texts.add(json.loads(f'"{double}"'))
        # An Aseprite sheet need not name the image that is beside it.
        found.texts |= {f"./{path.stem}.png"} if suffix == ".json" else set()
    texts = (text for text in found.texts if 0 < len(text) <= _LONGEST_NAME and text.isprintable())
    found.texts = {text.replace("\\", "/") for text in texts}
    return found


def _run_nodes(tree: ast.AST) -> Iterator[ast.AST]:
    """All but those for type checkers, and the pieces of an f-string's own text."""
    nodes = [tree]
    for node in nodes:
        yield node
        if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
            nodes += node.orelse
        elif isinstance(node, ast.JoinedStr):
            nodes += [part for part in node.values if not isinstance(part, ast.Constant)]
        else:
            nodes += ast.iter_child_nodes(node)


def _note(node: ast.AST, found: Mentions) -> None:
    match node:
        case ast.Constant(value=str(text)):
            found.texts |= {text, _BLANK.sub("*", text)}
        case ast.JoinedStr() | ast.BinOp(op=ast.Add()):
            found.texts.add(_pattern(node))
        case ast.Import(names=names):
            found.imports += [Import(alias.name) for alias in names]
        case ast.ImportFrom(module=module, names=names, level=level):
            listed = tuple(alias.name for alias in names if alias.name != "*")
            found.imports.append(Import(module or "", listed, level))
        case ast.Name(id=name) | ast.Attribute(attr=name) if name in _BY_NAME:
            found.imports_by_name = True


def _pattern(node: ast.AST) -> str:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=parts):
            return "".join(map(_pattern, parts))
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return _pattern(left) + _pattern(right)
    return "*"
