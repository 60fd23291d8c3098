"""The words in a path that the user chose."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from assistant.report.personal import words
from assistant.report.personal.words import CHINESE

# How repr(), JSON and addresses spell what is not ASCII.
ESCAPED = (
    r"(?:\\\\x[89a-f][0-9a-f]){2,}|(?:\\x[89a-f][0-9a-f]){2,}|(?:\\\\u[0-9a-f]{4}){2,}|(?:\\u[0-9a-f]{4})+"
    r"|(?:%[89a-fA-F][0-9a-fA-F]){2,}"
)
_LETTER = r"""[^\s\\/:*?"'`<>|;,=，。；：、！？]"""
_QUOTED_LETTER = r"""[^\n\r\t\\/:*?"<>|;]"""
_START = re.compile(
    r"(?:(?<![A-Za-z0-9])|(?<=[ \"'][-/][IL])|(?<=\\n))[A-Za-z]:(?=[\\/])(?!//)"
    r"|(?<![\w:\\])\\{2,4}(?:\?\\+UNC\\+)?[\w.$-]{1,63}(?=\\)"
    r"|(?<![\w./\\])(?:~|\.\.?|%\w{1,30}%|\$\{?\w{1,30}\}?)(?=[\\/])"
    r"|(?:(?<![A-Za-z0-9_./\\<)\]}*%#+-])|(?<=file://)|(?<=[ \"']-[IL])|(?<=\\n))(?=/[^\s/\\]{1,255}/)"
    rf"|(?P<relative>(?<![^\s\"'=(])(?={_LETTER}{{1,80}}[\\/]{{1,2}}{_LETTER}))"
)
# Matches a text made only of paths, such as a value of the snapshot, where a space never ends a path.
_ALL_PATHS = re.compile(r'"?(?:[A-Za-z]:|%\w+%)?[\\/](?:(?!: |://| [A-Za-z]:| [/~-]\w)[^\n<>|?*，。])*')
_SEPARATOR = re.compile(rf"(?:(?!{ESCAPED})[\\/]){{1,8}}")
_WORD_OF_A_NAME = rf"(?:{ESCAPED}|{_LETTER}|(?<=\w)['，、](?=\w{{1,20}}\\)){{1,255}}"
_BARE = re.compile(_WORD_OF_A_NAME)
_SPACED = re.compile(rf"{_WORD_OF_A_NAME}(?:,? {{1,2}}{_WORD_OF_A_NAME}){{1,6}}(?=[\\/>;])")
_ENDS_THE_LINE = re.compile(rf"[\w-]{{1,40}}(?: (?:[A-Z][a-z]{{1,20}}|\d{{1,13}}|[{CHINESE}]{{1,3}})){{1,3}}$", re.M)
_QUOTED = re.compile(rf"(?:{ESCAPED}|(?!'(?!\w)){_QUOTED_LETTER}){{1,255}}")
_FILE = re.compile(
    r"\.(?:py[cdwxi]?|ipynb|dll|so|exe|bat|cmd|sh|lib|a|o|obj|whl|conda|egg|zip|tar|gz|7z|rar|txt|log|md|json|ya?ml|toml|cfg|ini"
    r"|xml|csv|xlsx?|docx?|pdf|pth?|ckpt|bin|onnx|pb|h5|pkl|np[yz]|safetensors|pd\w{4,8}|jpe?g|png|mp[34]|wav|cache"
    r"|(?P<source>cc?|cpp|cuh?|h|hpp))(?![A-Za-z0-9_\\/-])",
    re.I,
)
_WORD = re.compile(rf"{ESCAPED}|%[0-9A-F]{{2}}|[A-Za-z]+|[0-9]+|[{CHINESE}]+|[^\W\x00-\x7f{CHINESE}]+")
# Installers and the system name what lies below these, and those names are worth reading.
_INSTALLED = re.compile(
    r"program ?files.{0,6}|progra~\d|programdata|windows|appdata|usr|proc|sys|dev|etc|lib(?:32|64|rary)?|include|pkgs"
    r"|conda-bld|node_modules|\.cache|\.local|pip-[\w-]+|nvidia.{0,30}|microsoft.{0,30}|comfyui|third_party|\$?job",
    re.I,
)
# An error of C++ names the file on the vendor's own machine.
_SOURCE_TREES = ("aten", "c10", "csrc", "tensorflow", "xla", "paddle", "onnxruntime", "mxnet", "opencv")
# The path of a web address, and the name of a node in a graph.
_NO_FOLDER_FOLLOWS = re.compile(r"(?:url:|GET|POST|HEAD|\)':|[Nn]ode\W{0,2}|[Nn]ame\W{0,2}) ?['\"]?$")
_PACKAGES = re.compile(r"(?:site|dist)-packages", re.I)
_MODULE = re.compile(
    r"(?:\b(?:import|from(?= [\w.]{1,200} import )|module(?: named)?|install|Collecting) ['\"]?|-packages[\\/]{1,4})"
    r"([A-Za-z_][\w.-]{0,200})"
)
_ENVIRONMENT = re.compile(
    r"^\(([^\s()]{1,60})\) (?=[A-Z]:\\|PS |\[?[\w.-]{1,32}@)"
    r"|\bconda (?:activate|create (?:-n|--name)) ([^\s\\/:]{1,60})(?!\S)"
    r"|\w@[\w.-]{1,63} ([^\s\]/]{1,80})(?:\][$#]| [%$#] )|\bcd ([^\s\\/:]{1,80})$",
    re.M,
)
# A script and its arguments, which name runs and folders without any slash.
_COMMAND = re.compile(
    r"""\bpython[\d.]{0,5}w?(?:\.exe)?"? ((?:-\w{1,2} |["']?\S{1,255}\.(?:py|ipynb)\b)[^\n，。]{0,2000})"""
)
_ARGUMENT = re.compile(r"\S+")
_SHORTEST_NUMBER, _SHORTEST_ID = 5, 8  # digits: a shorter one is a version or a year


@dataclass(frozen=True)
class Word:
    start: int
    text: str
    is_chosen: bool  # False: it is in the name of a file, or of a folder that a program made

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def names_a_person(self) -> bool:
        """A name or a student's number, which is hidden outside paths too."""
        if self.text.isdigit():
            return self.is_chosen and len(self.text) >= _SHORTEST_ID
        return words.is_pinyin_name(self.text) or words.is_chinese_name(self.text)

    @property
    def is_personal(self) -> bool:
        return self.is_chosen or not self.text.isalnum() or not self.text.isascii() or self.names_a_person


def modules_named(text: str) -> set[str]:
    """The words of what is imported or installed. A folder of such a name is code, and explains import errors."""
    return set(re.findall("[a-z]+", " ".join(_MODULE.findall(text)).lower()))


def words_of_name(text: str, start: int, end: int, is_chosen: bool, keep: Container[str]) -> Iterator[Word]:
    """Yields the words of one folder's name that are not ordinary, and so may be personal."""
    for found in _WORD.finditer(text, start, end):
        word = found[0]
        if word.isdigit():
            is_version = re.search(r"\d\.$|dev$|post$", text[max(start, found.start() - 4) : found.start()])
            if len(word) >= _SHORTEST_NUMBER and not is_version:
                # Beside Chinese it is a student's number wherever it lies. Else it may be a hash or a date.
                yield Word(found.start(), word, is_chosen or not text[start:end].isascii())
        elif word.isascii() and word.isalpha():
            if word.lower() not in keep and not words.is_ordinary(word):
                yield Word(found.start(), word, is_chosen)
        elif not re.fullmatch("%..", word):
            blanked = words.ordinary_chinese().sub(lambda known: " " * len(known[0]), word)
            if blanked[0] != " " and words.is_chinese_name(first := word.partition("的")[0]):
                blanked = first + blanked[len(first) :]  # the 新 of 李新 is no word
            for rest in re.finditer(r"\S+", blanked):
                yield Word(found.start() + rest.start(), rest[0], is_chosen)


def _name_at(text: str, position: int, separator: str, is_quoted: bool) -> re.Match[str] | None:
    """Matches the next name in a path. In running text, a space ends the path unless it plainly goes on."""
    if is_quoted:
        return _QUOTED.match(text, position)
    spaced = _SPACED.match(text, position)
    if spaced and not _FILE.search(spaced[0]) and not re.search(r" [.~-]*$| -\w", spaced[0]):
        goes_on = text[spaced.end()]
        if goes_on == separator == "\\" or (separator == "\\" and goes_on != "/") or spaced[0].count(" ") == 1:
            return spaced
    return _ENDS_THE_LINE.match(text, position) or _BARE.match(text, position)


def _names_in_path(
    text: str, root: re.Match[str], is_all_paths: bool
) -> tuple[list[tuple[int, int]], re.Match[str] | None]:
    """Returns the spans of the names in a path, and the match of its file extension if it has one."""
    start, position = root.span()
    is_relative = root["relative"] is not None
    is_quoted = not is_relative and (is_all_paths or text[start - 1 : start] in ('"', "'"))
    names: list[tuple[int, int]] = []
    while (separator := _SEPARATOR.match(text, position)) or (is_relative and not names):
        position = separator.end() if separator else position
        if not (name := _name_at(text, position, separator[0][0] if separator else "", is_quoted)):
            break
        position = name.end()
        file = _FILE.search(text, name.start(), position + 1)
        if file and file.end() <= position:
            return [*names, (name.start(), file.start())], file
        names.append(name.span())
    return names, None


def find_folder_words(text: str, keep: Container[str]) -> Iterator[Word]:
    for found in _ENVIRONMENT.finditer(text):
        yield from words_of_name(text, *found.span(found.lastindex or 0), True, keep)
    for found in _COMMAND.finditer(text):
        for argument in _ARGUMENT.finditer(text, *found.span(1)):
            yield from words_of_name(text, *argument.span(), False, keep)
    position, is_all_paths = 0, bool(_ALL_PATHS.fullmatch(text))
    while position <= len(text) and (root := _START.search(text, position)):
        names, file = _names_in_path(text, root, is_all_paths)
        position = max(root.end() + 1, names[-1][1] if names else 0)
        # Much that is no path has slashes too, so of a relative one only the surest words go.
        is_rooted = root["relative"] is None
        is_chosen = is_rooted and bool(
            root[0] or not _NO_FOLDER_FOLLOWS.search(text, max(0, root.end() - 12), root.end())
        )
        if not (is_rooted or file or text[root.start() - 1 : root.start()] in ('"', "'")):
            continue
        for start, end in names:
            name, is_file = text[start:end], bool(file) and end == names[-1][1]
            is_made = is_file or name.startswith(("pip-", "conda-meta"))
            yield from words_of_name(text, start, end, is_chosen and not is_made, keep)
            if _PACKAGES.fullmatch(name):
                break
            is_vendors_source = bool(file and file["source"]) and name.lower() in _SOURCE_TREES
            is_installed = _INSTALLED.fullmatch(name) and (name.lower() != "dev" or text[root.start()] == "/")
            is_chosen = name.lower() == "envs" or (is_chosen and not is_installed and not is_vendors_source)
