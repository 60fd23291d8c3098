"""Branches that a file's own setting rules out, as `backend = "torch"` does with `elif backend == "keras":`."""

import ast
import contextlib
import re
import warnings
from collections import Counter
from functools import lru_cache
from itertools import chain

from tree_sitter import Node

from assistant.project.syntax import text_of

_TEST = re.compile(r"(not )?(\w+)(?: ?(==|!=|in |not in ) ?(.+))?")


@lru_cache(maxsize=2**4)
def constants(source: bytes) -> dict[str, object]:
    """The names that a file or a class of it sets to a text, a number or a truth value, and that nothing else binds."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(source.decode(errors="replace"))
    except (SyntaxError, ValueError, RecursionError):
        return {}
    bound = Counter(name for node in ast.walk(tree) for name in _names_bound_by(node))
    if bound["*"]:
        return {}
    bodies = (tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef)))
    return {
        target.id: statement.value.value
        for statement in chain(*bodies)
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Constant)
        for target in statement.targets
        if isinstance(target, ast.Name) and bound[target.id] == 1
    }


def _names_bound_by(node: ast.AST) -> list[str]:
    """A star stands for any name."""
    match node:
        case ast.Name(name, ast.Store()) | ast.Attribute(_, name, ast.Store()) | ast.arg(name):
            return [name]
        case ast.alias(name, alias):
            return [alias or name]
        case ast.Name("exec" | "globals"):
            return ["*"]
    return []


def _holds(condition: Node | None, source: bytes) -> bool | None:
    """None if it is not known."""
    if not (found := _TEST.fullmatch(text_of(condition))):
        return None
    negated, name, operator, other = found.groups()
    # This spares most files the parse.
    if f"\n{name} =".encode() not in source and f"\n{name}=".encode() not in source:
        return None
    with contextlib.suppress(KeyError, ValueError, SyntaxError, TypeError):
        value = constants(source)[name]
        if operator is None:
            return bool(value) != bool(negated)
        holds = value in ast.literal_eval(other) if "in" in operator else value == ast.literal_eval(other)
        return (holds != operator.startswith(("!", "not"))) != bool(negated)
    return None


def is_switched_off(node: Node, source: bytes) -> bool:
    while parent := node.parent:
        if parent.type == "if_statement":
            clauses = (one for one in parent.children if one.type in ("elif_clause", "else_clause"))
            *earlier, own = parent, *(one for one in clauses if one.start_byte <= node.start_byte)
            tests = [_holds(one.child_by_field_name("condition"), source) for one in (*earlier, own)]
            if any(tests[:-1]) or tests[-1] is False:
                return True
        node = parent
    return False
