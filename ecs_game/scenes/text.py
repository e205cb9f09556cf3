"""Reading a TOML file, however it was saved."""

import json
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from ecs_game.scenes.places import Place, shortened

MAX_BYTES = 10_000_000
MAX_NESTING = 32

# Possessive, and content with an unclosed string, so that no text takes more than one pass.
STRING = r"""(?:
    "{3} (?: [^"\\]++ | \\[\s\S] | "(?!"") )*+ "{0,5}
  | '{3} (?: [^']++ | '(?!'') )*+ '{0,5}
  | " (?: [^"\\\n]++ | \\. )*+ "?
  | ' [^'\n]*+ '?
)"""
_STRING_OR_COMMENT = re.compile(rf"{STRING} | \#.*+", re.VERBOSE)
_SPACE = r"\u00a0\u2000-\u200b\u202f\u3000\ufeff"
_NAME = rf"[^\x00-\x2c./:-@\[-^`{{-\x7f\u2018-\u201f{_SPACE}]++"
_TOKEN = re.compile(
    rf"{STRING} | \#.*+ | (?P<space>[{_SPACE}]) | (?P<name>{_NAME}) (?P<key>(?=\s*+[.=\]]))?",
    re.VERBOSE,
)
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+[^\s.=,\[\]{{}}]++[ \t]*+){{{MAX_NESTING}}}")

_SLIPS = {
    r"[\u2018-\u201f]": 'use straight quotes ("), not curly ones',
    r"=\s*[-+]?\d+,\d": "write a number with a decimal point and no commas, as in 1.5 or 1500",
    r"=\s*[-+]?(\.\d|\d+\.(?!\d))": "a decimal point needs a digit on each side, as in 0.5",
    r"=\s*(True|False|TRUE|FALSE)\b": "write true and false in lower case",
    r"=\s*\[?\s*(?!true|false|nan|inf)[^\W\d]": "put text in quotes",
    r"=\s*[-+]?[\d.]+ ?[^\d\s.,_eE}\]#]": "write a number without a unit",
    r"^`{3}": "this line is Markdown; take it out",
    r"^\s*(//|;)": "a comment begins with #",
    r"^[^=]*\w\s*:|[{,]\s*\w+\s*:": "write key = value, not key: value",
    r"\{[^}]*$|,\s*\}": "a { table } stays on one line, with no comma at the end",
}


def read_toml(path: Path, place: Place) -> dict[str, Any]:
    text = _read(path, place).lstrip("\ufeff")
    text = unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))
    if is_too_deep(text):
        raise place.error(f"tables and lists are nested more than {MAX_NESTING} deep")
    try:
        return tomllib.loads(text if text.isascii() else _TOKEN.sub(_as_toml, text))
    except tomllib.TOMLDecodeError as error:
        raise place.error(_explained(str(error), text)) from None
    except ValueError:
        raise place.error("a number has too many digits") from None


def is_too_deep(text: str) -> bool:
    """Checked first, since the parser's time and memory grow with the square of a key's depth."""
    skeleton, depth = _STRING_OR_COMMENT.sub("_", text), 0
    for bracket in re.finditer(r"[\[\]{}]", skeleton):
        depth += 1 if bracket[0] in "[{" else -1
        if depth > MAX_NESTING:
            return True
    return bool(_LONG_KEY.search(skeleton))


def _read(path: Path, place: Place) -> str:
    try:
        with path.open("rb") as file:
            size = path.stat().st_size or MAX_BYTES  # A pipe has none.
            data = file.read(size + 1) if size <= MAX_BYTES else b""
        if max(size, len(data)) > MAX_BYTES:
            raise place.error(f"a scene file can be at most {MAX_BYTES // 1_000_000} MB")
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise place.error(f"cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        # Which legacy code page it is cannot be known, and a guess would garble names.
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        raise place.error(
            f"line {line}: not {error.encoding.upper()} text; a scene is TOML, saved as UTF-8"
        ) from None


def _as_toml(token: re.Match[str]) -> str:
    """TOML wants keys in other scripts quoted, and spaces plain. People type neither."""
    if token["space"]:
        return " "
    if token["key"] is not None and not token["name"].isascii():
        return f'"{token["name"]}"'
    return token[0]


def _explained(message: str, text: str) -> str:
    cause, _, where = message.rpartition(" (at ")
    lines = text.rstrip().split("\n")
    found = re.match(r"line (\d+)", where)
    number = min(int(found[1]), len(lines)) if found else len(lines)
    line = shortened(lines[number - 1].strip())
    headers = (re.match(r"\s*(\[[^\[\],]+\])\s*(#|$)", each) for each in lines[: number - 1][::-1])
    header = None if line.startswith("[") else next(filter(None, headers), None)
    inside = f", in {shortened(header[1])}" if header else ""
    if re.match("Cannot (overwrite|declare|mutate|redefine)|Duplicate", cause):
        cause = "this key or table is given twice"
    else:
        code = _STRING_OR_COMMENT.sub(lambda part: "" if part[0][0] == "#" else '""', line)
        slips = (advice for slip, advice in _SLIPS.items() if re.search(slip, code))
        cause = next(slips, f"not valid TOML: {shortened(cause[:1].lower() + cause[1:])}")
    return f"line {number}{inside}: {line}: {cause}"
