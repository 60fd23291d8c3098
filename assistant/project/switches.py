"""Branches that a file's own setting rules out, as `backend = "torch"` does with `elif backend == "keras":`."""

import ast
import contextlib
import re

from tree_sitter import Node

from assistant.project.syntax import text_of

_TEST = re.compile(r"(not )?(\w+)(?: ?(==|!=|in |not in ) ?(.+))?")


def _setting(name: str, source: bytes) -> object:
    """Raises ValueError unless the file binds that name once, at its top level, to a literal."""
    word = re.escape(name.encode())
    values = re.findall(rb"(?m)^%b ?= ?([^\n#]{1,200})" % word, source)
    bindings = re.findall(
        rb"(?<![\w.])%b *(?:[-+:]?=(?!=)|,)|\b(?:for|as|global|import|def \w+\([^)\n]*) ?%b\b" % (word, word), source
    )
    if not len(values) == len(bindings) == 1:
        raise ValueError(name)
    return ast.literal_eval(values[0].decode())


def _holds(condition: Node | None, source: bytes) -> bool | None:
    """None if it is not known."""
    if found := _TEST.fullmatch(text_of(condition)):
        negated, name, operator, other = found.groups()
        with contextlib.suppress(ValueError, SyntaxError, TypeError):
            value = _setting(name, source)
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
