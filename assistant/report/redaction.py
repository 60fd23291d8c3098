"""Replaces what is personal in a report with aliases, the same one wherever the same thing appears."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any, Literal
from urllib.parse import quote, unquote

from assistant.model.report import Identity

Kind = Literal["user", "host", "gpu", "secret", "email"]

_START, _END = "(?<![A-Za-z0-9_])", "(?![A-Za-z0-9_])"  # of a word, which Chinese may touch without a space
_IN_A_NAME = r"""(?:[^\\/:*?"'<>|\r\n\t;,]|(?<=\w)'(?=\w))"""
_ESCAPED = r"(?:\\{1,2}(?:x[0-9a-f]{2}|u[0-9a-f]{4}))"
# A name on Windows may hold spaces, so it runs to the next slash if one comes soon.
_HOME = re.compile(
    rf"(?:{_START}[A-Z]:[\\/]{{1,4}}(?:Users|用户)|/Users|/home\d?)[\\/]{{1,4}}?(?! |[\\/](?![xu][0-9a-f]{{2}}))"
    rf"(?P<name>\w{{0,30}}{_ESCAPED}(?:\w|{_ESCAPED}){{0,60}}|{_IN_A_NAME}{{1,40}}(?=[\\/])"
    r"|[\w']{1,20}(?: [\w']{1,20}){0,2}(?=>)|[\w.~%-]{0,39}\w)",
    re.I,
)
# WeChat and QQ keep received files under the account's id.
_CHAT_FOLDER = re.compile(r"(?:WeChat Files|xwechat_files|Tencent Files)[\\/]{1,4}(?P<name>[\w-]{5,40})", re.I | re.A)
_PROMPT = re.compile(
    r"(?<![\w.:/-])(?P<user>[a-z_][\w.-]{0,31})@(?P<host>\w[\w.-]{0,62})"
    r"(?=:[~/]| [^\s\]]{1,80}(?:\][$#]| [%$#] )| MINGW)",
    re.I | re.A,
)
_HOST = re.compile(
    rf"(?:{_START}(?:host ?name: ?|host {{2,}}: )|for host:? |on this host \(|"
    r"(?<![\w:\\])\\\\(?=\w[\w.-]{0,62}\\\w))"
    rf"(?P<name>\w[\w.-]{{0,62}})|{_START}(?P<default>(?:DESKTOP|LAPTOP)-[A-Z0-9]{{7,8}}){_END}"
)
# The @ of `q@k.transpose(1, 2)` multiplies. No country or registry has a domain that ends like these.
_OF_A_TENSOR = "transpose|permute|reshape|view|float|half|double|(?:un)?squeeze|inverse|detach|cuda|cpu|weight|bias"
_EMAIL = re.compile(
    r"(?<![\w.+:/-])(?!git@)[A-Za-z0-9][A-Za-z0-9._+-]{0,63}@"
    r"(?!self\.(?!(?:[\w-]{1,63}\.){0,4}(?:com|org|net|edu|gov|cn)\b))(?:[A-Za-z0-9-]{1,63}\.){1,5}"
    rf"(?!(?:{_OF_A_TENSOR})\b)[A-Za-z]{{2,20}}\b(?![:.]\w)",
    re.A,
)
# Keyed by the first group of digits, because CUDA_VISIBLE_DEVICES may give only the start of a UUID.
_UUID = re.compile(r"\b(?:GPU|MIG)-([0-9a-f]{8})[0-9a-f-]{0,28}", re.I | re.A)
_SECRETS = tuple(
    re.compile(pattern, re.I | re.A)
    for pattern in (
        r"://[^\s/:@]{0,100}:(?!\d{1,5}/)([^\s]{1,200})@[\w\[]",
        r"://([^\s/:@]{16,200})@",
        r"(?<![\w:/])[\w.-]{1,64}:([^\s/@:]{1,100})@[\w.-]{1,100}:\d{2,5}\b",
        r"\b(hf_[a-z0-9]{20,200}|gh[pousr]_[a-z0-9]{20,255}|github_pat_\w{20,255}|glpat-[\w-]{16,100}|sk-[\w-]{20,255}"
        r"|pypi-[\w-]{30,400}|AKIA[A-Z0-9]{16}|eyJ[\w-]{8,500}\.[\w-]{8,2000}\.[\w-]{8,1000})",
        r"\b(?:Bearer|Authorization: ?(?:Basic|Token)) ([\w.~+/=-]{8,2000})",
        r"://[\w.:-]{1,100}/t/([\w-]{8,100})/",
        r"\bwandb login (?:--\w{1,20} )?(\w{20,100})",
        r"(?:(?<!pad_|eos_|bos_|unk_|sep_|cls_|ask_)token|secret|passw(?:or)?d|(?:api|access)[_-]?key|(?-i:_KEY)"
        r"""|signature|密码)["']?(?:=| ?[:：] ?| = )["']?"""
        r"""((?=[^\s"'&,;)]{0,200}\d)[^\s"'&,;)<\[({]{6,200}|(?<=["'])[^\s"'<\[]{6,200}(?=["']))""",
        r"(?:passw(?:or)?d(?:=|: )|密码(?:[是为]?[:：] ?|[是为] ?)|--(?:token|password|api-key)[ =])"
        r"(?!(?:None|null|str|Optional)\b)((?:(?![\"'&,;)<])[!-~]){3,200})",
    )
)
_PROXY_LOGIN = re.compile(
    r"(?<=://)[^\s/:@]{1,100}(?=:<secret-\d+>@|@)|(?<![\w.-])[\w.-]{1,64}(?=:<secret-\d+>@)", re.A
)
# Names that say nothing of a person, and that stand in other senses all over a log.
_COMMON = frozenset((
    "root", "admin", "administrator", "user", "users", "public", "default", "ubuntu", "debian", "localhost", "test",
    "home", "guest", "owner", "dell", "lenovo", "asus", "acer", "linux", "windows", "python", "conda", "anaconda",
    "cuda", "cudnn", "nvidia", "gpu", "cpu", "main", "master", "server", "data", "model", "train", "work", "env", "lib",
    "bin", "shared", "all", "node", "git",
))  # fmt: skip


class Redactor:
    """`learn` every text before changing any: a name is often shown up in one, and stands bare in another."""

    def __init__(self, identity: Identity, keep: Collection[str] = ()) -> None:
        """`keep` are words that the report needs, such as the names of packages."""
        self._keep = _COMMON | {word.lower() for word in keep}
        self._aliases: dict[str, str] = {}  # by the lower-case original
        self._kinds: dict[str, Kind] = {}  # by alias
        self._uuids: dict[str, str] = {}
        self._secrets: dict[str, str] = {}
        self._bare: re.Pattern[str] | None = None
        self._used: set[str] = set()
        home = identity.home
        # Logs also hold the path with forward slashes, or doubled ones.
        parent = r"[\\/]+".join(map(re.escape, re.split(r"[\\/]+", str(home.parent).rstrip("\\/"))))
        self._own_home = re.compile(rf"{parent}[\\/]+(?P<name>{re.escape(home.name) or '(?!)'})(?!\w)", re.I)
        for name in filter(None, (home.name, *identity.users)):
            self._name("user", name)
        for name in identity.hosts:
            self._name("host", name)
        for secret in identity.secrets:
            self._secret(secret)

    @property
    def counts(self) -> dict[Kind, int]:
        """How many different things of each kind have been replaced."""
        return dict(Counter(self._kinds[alias] for alias in sorted(self._used)))

    def _new_alias(self, kind: Kind, form: str) -> str:
        alias = form.format(1 + sum(known == kind for known in self._kinds.values()))
        self._kinds[alias] = kind
        return alias

    def _name(self, kind: Kind, name: str) -> str:
        if name.lower() not in self._aliases:
            # An alias keeps Chinese letters and spaces, as those are themselves causes of faults.
            stem = "用户" if kind == "user" and not name.isascii() else kind
            form = "mail{}@example.org" if kind == "email" else stem + (" {}" if " " in name else "{}")
            alias = self._new_alias(kind, form)
            spellings = (name, quote(name), ascii(name)[1:-1], str(name.encode("gbk", "replace"))[2:-1])
            self._aliases |= {spelling.lower(): alias for spelling in spellings if "?" not in spelling}
            self._bare = None
        return self._aliases[name.lower()]

    def _secret(self, secret: str) -> str:
        if secret not in self._secrets:
            alias = self._new_alias("secret", "<secret-{}>")
            self._secrets |= dict.fromkeys((secret, unquote(secret)), alias)
            self._bare = None
        return self._secrets[secret]

    def learn(self, texts: Iterable[str]) -> None:
        for text in texts:
            for found in _HOME.finditer(text):
                self._name("user", _folder_name(found))
            for found in _CHAT_FOLDER.finditer(text):
                self._name("user", found["name"])
            for found in _PROMPT.finditer(text):
                self._name("user", found["user"])
                self._name("host", found["host"])
            for found in _HOST.finditer(text):
                self._name("host", found["name"] or found["default"])
            for found in (found for pattern in _SECRETS for found in pattern.finditer(text)):
                self._secret(found[1])

    def _bare_pattern(self) -> re.Pattern[str]:
        names = [
            n for n in self._aliases if n not in self._keep and len(n) >= (3 if n.isascii() else 2) and not n.isdigit()
        ]
        secrets = [secret for secret in self._secrets if len(secret) >= 6 and secret.lower() not in self._keep]
        longest_first = sorted([*names, *secrets], key=len, reverse=True)[:2000]
        either = "|".join(map(re.escape, longest_first)) or "(?!)"
        return re.compile(
            rf"(?:(?<![A-Za-z0-9])|(?=[^A-Za-z0-9]))(?:{either})(?:(?![A-Za-z0-9])|(?<=[^A-Za-z0-9]))", re.I
        )

    def text(self, text: str) -> str:
        """Each stretch is replaced once, so that no alias is taken for a name."""
        self.learn([text])
        self._bare = self._bare or self._bare_pattern()
        spots = [(*found.span(1), self._secret(found[1])) for pattern in _SECRETS for found in pattern.finditer(text)]
        for found in _UUID.finditer(text):
            key = found[1].lower()
            self._uuids[key] = self._uuids.get(key) or self._new_alias("gpu", "GPU-{:08x}")
            spots.append((*found.span(), self._uuids[key]))
        for found in (*self._own_home.finditer(text), *_HOME.finditer(text), *_CHAT_FOLDER.finditer(text)):
            name = _folder_name(found) if found.re is _HOME else found["name"]
            if name.lower() not in ("public", "default"):
                spots.append((found.start("name"), found.start("name") + len(name), self._name("user", name)))
        for found in _PROMPT.finditer(text):
            spots += [(*found.span(kind), self._name(kind, found[kind])) for kind in ("user", "host")]
        spots += [(*found.span(), self._name("email", found[0])) for found in _EMAIL.finditer(text)]
        for found in (self._bare or self._bare_pattern()).finditer(text):
            if alias := self._secrets.get(found[0]) or self._aliases.get(found[0].lower()):
                spots.append((*found.span(), alias))
        pieces, position = [], 0
        for start, end, alias in sorted(spots, key=lambda spot: (spot[0], -spot[1])):
            if start >= position:
                pieces += [text[position:start], alias]
                self._used.add(alias)
            position = max(position, end)
        return _PROXY_LOGIN.sub(self._login, "".join(pieces) + text[position:])

    def _login(self, found: re.Match[str]) -> str:
        is_done = found[0] in self._kinds or found[0] == "git"
        return found[0] if is_done else self._name("user", found[0])

    def data(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.data(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.data(item) for item in value]
        return self.text(value) if isinstance(value, str) else value


def _folder_name(found: re.Match[str]) -> str:
    """Only Windows has spaces in a user's name. Elsewhere one ends the path."""
    is_windows = found[0][0] != "/" or found.string.endswith(("/c", ":"), 0, found.start())
    return found["name"].rstrip() if is_windows else found["name"].partition(" ")[0]


def texts_in(value: Any) -> Iterable[str]:
    if isinstance(value, dict | list | tuple):
        return (text for item in (value.values() if isinstance(value, dict) else value) for text in texts_in(item))
    return [value] if isinstance(value, str) else []
