"""Finds the imports and dotted names of one source file, and signs of the Python that it needs.

A search of the text proposes the places to look at, and the syntax tree says what each place is.
"""

import re
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node

from assistant.core.base import numbers
from assistant.project.description import STRENGTH, Necessity, Use
from assistant.project.switches import is_switched_off
from assistant.project.syntax import Syntax, text_of

# Of a library or of Python. A model's or a data set's version is a setting like any other.
_ABOUT_VERSIONS = re.compile(
    r"__version__|version_info|hexversion|\.version\b|\bversion\.|Version\(|_version\("
    r"|(?:torch|tf|flow|keras|paddle|py|python|numpy|np|cuda|cv2?)_?(?:major_)?ver"
    r"|hasattr|getattr|\bdir\(|_is_|(?<!cuda\.is_)(?:available|enabled)\b|\bPY[23]\b|platform|os\.name|TYPE_CHECKING",
    re.I,
)
_SETTING = re.compile(r"\b(?:self|args|opts?|options|cfg|conf|config|flags|h?params)\.[\w.]+", re.I)
_CATCHES_ABSENCE = re.compile(r"^except\s*:|(?:Import|ModuleNotFound|Attribute)Error|\b(?:Base)?Exception\b")
_GIVES_UP = re.compile(r"\braise\b|\b(?:sys\.)?(?:exit|quit)\(")
_STRING = re.compile(r""""[^"\n]*"|'[^'\n]*'|#.*""")
# Each pattern starts with a fixed word, which makes the search for it quick.
_PYTHON_2_STATEMENTS = re.compile(
    rb"""\n[ \t]*(?:(?:print|exec)[ \t]+(?:[\w"']|>>)|print(?:["']|>>)|raise \w+[ \t]*,"""
    rb"""|except[ \t]+(?:[\w.]+|\([\w., ]+\))[ \t]*,[ \t]*\w+[ \t]*:)"""
)
_PYTHON_2_METHODS = re.compile(rb"\.(?:iter(?:items|keys|values)\(\)|has_key\()")
_DICTIONARIES = (b"{", b"dict", b"defaultdict", b"OrderedDict", b"Counter")
_LAST_NAME = re.compile(rb"\w+\Z")
_PYTHON_2_NAMES = (b"xrange", b"raw_input", b"unichr", b"execfile")
_PYTHON_3_SIGNS = {  # newest first
    "3.10": (rb"\| None\b", rb"match (?<=[ \t]match )[\w.]+:[ \t]*\n"),
    "3.9": (rb"\[(?:(?<=(?:\w:|->) (?:list|dict)\[)|(?<=(?:\w:|->) tuple\[))(?:int|str|float|bool|[A-Z])",),
    "3.8": (rb":=(?:(?<=\w:=)|(?<=\w :=)) ?\S",),
    "3.7": (rb"from __future__ import annotations",),
    "3.6": (rb"""f(?<!\wf)["']""",),
    "3.0": (rb"super\(\)\.", rb"\) ?-> ?\w", rb"nonlocal (?<!\wnonlocal )", rb"async def ", rb"yield from "),
}
_PRINT_OPTION = re.compile(rb"print\([^\n]{0,300}?\b(end|sep|file|flush) ?=")
_TOP_LEVEL_ALIAS = re.compile(rb"\n(\w+) ?= ?(\w+)((?:\.\w+)+)[ \t]*(?=[\n#]|\Z)")  # slim = tf.contrib.slim
_ATTRIBUTES = re.compile(rb"[^\W\d]\w*(?:\.[^\W\d]\w*)*")
_AFTER_A_BINDING = re.compile(rb"[ \t]*(?:[=,):]|(?<=\s)in\b)")
_BINDS_ITS_CHILDREN = re.compile(r"parameters|pattern")
_BINDS_ITS_FIRST_CHILD = re.compile(r"^(?:assignment|for_|named_expression)|_parameter$")


class Name(NamedTuple):
    top: str
    dotted: str
    line: int
    need: Necessity
    is_import: bool


def _code_of(node: Node | None) -> str:
    return _STRING.sub("", text_of(node))


def asks_about_versions(condition: Node | None) -> bool:
    return bool(_ABOUT_VERSIONS.search(_SETTING.sub("", _code_of(condition))))


def _goes_on_without(statement: Node) -> bool:
    """Whether a `try` or a `with` catches a missing name, and carries on."""
    if statement.type == "with_statement":
        return bool(_CATCHES_ABSENCE.search(text_of(statement.named_children[0]).partition("suppress(")[2]))
    for handler in (
        (child for child in statement.children if child.type == "except_clause")
        if statement.type == "try_statement"
        else ()
    ):
        if _CATCHES_ABSENCE.search(text_of(handler).partition(":")[0] + ":"):
            body, last = _code_of(handler.children[-1]), _code_of(handler.children[-1].children[-1])
            return not (_GIVES_UP.match(last) or ("import" not in body and _GIVES_UP.search(body)))
    return False


def _necessity(node: Node, is_import: bool) -> Necessity:
    is_conditional = is_in_function = False
    while parent := node.parent:
        if parent.type == "except_clause" or (node.type == "block" and _goes_on_without(parent)):
            return "optional"
        if parent.type == "conditional_expression" and _ABOUT_VERSIONS.search(_code_of(parent.named_children[1])):
            return "optional"
        if parent.type == "if_statement":
            branches = (one for one in (parent, *parent.children) if one.start_byte <= node.start_byte)
            tests = [
                _code_of(one.child_by_field_name("condition"))
                for one in branches
                if one.type in ("if_statement", "elif_clause")
            ]
            if any(_ABOUT_VERSIONS.search(_SETTING.sub("", test)) for test in tests):
                return "optional"
            is_conditional |= "__name__" not in tests[0]
        is_conditional |= parent.type in ("else_clause", "elif_clause")
        is_in_function |= parent.type == "function_definition"
        node = parent
    if not (is_import and (is_conditional or is_in_function)):
        return "always"
    return "seldom" if is_conditional and is_in_function else "later"


class Source:
    def __init__(self, source: bytes) -> None:
        self.syntax = syntax = Syntax(source)
        self.data, self.imports = syntax.data, list[Name]()
        self._bound: dict[str, tuple[str, str, Necessity]] = {}
        for offset, node, bindings in syntax.imports():
            line, need = self.syntax.line_at(offset), _necessity(node, is_import=True) if node else "always"
            if node and need == "later" and is_switched_off(node, self.data):
                need = "seldom"
            for top, imported, name, target in bindings:
                self.imports.append(Name(top, imported, line, need, True))
                if (earlier := self._bound.get(name)) and earlier[1] != target:  # it may be either
                    self._bound[name] = (top, target, "optional")
                elif not earlier or STRENGTH[need] > STRENGTH[earlier[2]]:
                    self._bound[name] = (top, target, need)

    def _is_rebound(self, name: str, but_at: int) -> bool:
        """As `data` often is, after `from torch.utils import data`. Its attributes then say nothing of the module."""
        for offset, _ in self.syntax.places(name.encode(), _AFTER_A_BINDING):
            token = self.syntax.token_at(offset)
            if (parent := token.parent) and token.type == "identifier" and offset != but_at:
                is_first = _BINDS_ITS_FIRST_CHILD.search(parent.type) and parent.named_children[0] == token
                if is_first or _BINDS_ITS_CHILDREN.search(parent.type):
                    return True
        return False

    def names(self, modules: Container[str], known: Mapping[str, Use]) -> list[Name]:
        """The dotted names from those top-level modules, with their aliases undone, that may add to the `known`."""
        syntax, names = self.syntax, list[Name]()
        bound = {name: (target, need, range(0)) for name, (top, target, need) in self._bound.items() if top in modules}
        for found in _TOP_LEVEL_ALIAS.finditer(syntax.data) if bound else ():
            name, first, rest = (part.decode() for part in found.groups())
            if first in bound and syntax.is_code(found.start(1)):
                bound[name] = (bound[first][0] + rest, bound[first][1], range(found.start(1), found.end()))
        for name, (target, need, alias) in (row for row in bound.items() if f"{row[0]}.".encode() in syntax.data):
            places = []
            for offset, found in syntax.places(f"{name}.".encode(), _ATTRIBUTES):
                dotted = f"{target}.{found[0].decode()}"
                is_news = dotted not in known or STRENGTH[known[dotted].need] < STRENGTH[need]
                places += [(offset, dotted)] if is_news and offset > alias.stop else []
            if places and not self._is_rebound(name, alias.start):
                names += self._uses(places, need)
        return sorted(names, key=lambda name: name.line)

    def _uses(self, places: list[tuple[int, str]], need: Necessity) -> Iterator[Name]:
        settled = set()
        for offset, dotted in places:
            if dotted not in settled and (node := self.syntax.token_at(offset)).type == "identifier":
                while node.parent and node.parent.type in ("attribute", "list_splat"):
                    node = node.parent
                own = "optional" if _necessity(node, is_import=False) == "optional" else need
                if (following := node.next_sibling) and following.type == "=" and not node.prev_sibling:
                    settled.add(dotted)  # what the code assigns need not exist
                    dotted = dotted.rpartition(".")[0]
                if node.type != "identifier":
                    settled |= {dotted} if own == need else set()
                    yield Name(dotted.partition(".")[0], dotted, self.syntax.line_at(offset), own, False)

    def always_runs(self, offset: int) -> bool:
        """Whether that place is code, and not guarded by a `try` or a test of a version."""
        token = self.syntax.token_at(offset)
        return token.type == "identifier" and _necessity(token, is_import=False) == "always"

    def python_2_statement(self) -> int | None:
        """The first line that Python 3 does not compile."""
        for found in _PYTHON_2_STATEMENTS.finditer(self.syntax.data):
            if self.syntax.is_code(found.end() - len(found[0].lstrip())):
                return self.syntax.line_at(found.end() - 1)
        return None

    def python_2_line(self) -> int | None:
        syntax = self.syntax
        if line := self.python_2_statement():
            return line
        for word in (word for word in _PYTHON_2_NAMES if word + b"(" in syntax.data):
            is_defined = re.search(rb"(?:import|def) [^\n]*(?:%s|\*)|%s ?=" % (word, word), syntax.data)
            for found in () if is_defined else re.finditer(rb"(?<![\w.])%s\(" % word, syntax.data):
                if self.always_runs(found.start()):
                    return self.syntax.line_at(found.start())
        for found in _PYTHON_2_METHODS.finditer(syntax.data):
            if self._is_a_dictionary(found.start()) and self.always_runs(found.start() + 1):
                return self.syntax.line_at(found.start())
        return None

    def _is_a_dictionary(self, end: int) -> bool:
        """Of the name that ends there. Tables and a project's own classes have had such methods in Python 3 too."""
        if not (name := _LAST_NAME.search(self.data, max(0, end - 60), end)):
            return False
        values = re.findall(rb"\b%s = (\{|[\w.]*)" % name[0], self.data)
        made = (value.rpartition(b".")[2] in _DICTIONARIES for value in values)
        return name[0] in (b"__dict__", b"kwargs") or (bool(values) and all(made))

    def python_3_sign(self, above: str = "2") -> tuple[str, int] | None:
        """The oldest Python 3 that its syntax allows, with the line that shows it, if that is later than `above`."""
        syntax = self.syntax
        has_lazy_annotations = b"import annotations" in syntax.data
        for version, patterns in _PYTHON_3_SIGNS.items():
            if numbers(version) > numbers(above) and not (has_lazy_annotations and version in ("3.9", "3.10")):
                for found in (found for pattern in patterns for found in re.finditer(pattern, syntax.data)):
                    if syntax.is_code(found.start()) and syntax.token_at(found.start()).type != "string_end":
                        return version, self.syntax.line_at(found.start())
        if numbers(above) < (3,) and b"print_function" not in syntax.data:
            for found in _PRINT_OPTION.finditer(syntax.data):
                keyword = syntax.token_at(found.start(1)).parent
                call = keyword.parent.parent if keyword and keyword.parent else None
                if call and text_of(call.child_by_field_name("function")) == "print":
                    return "3.0", syntax.line_at(found.start())
        return None
