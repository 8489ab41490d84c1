"""The values of `content`, `string-set`, the counter properties and `list-style-type`."""

from typing import NamedTuple

from .values import (
    Invalid,
    Parser,
    Token,
    Tokens,
    Units,
    Unsupported,
    significant,
    single,
    split_commas,
    word,
)

COUNTER_STYLES = (
    "none", "disc", "circle", "square", "decimal", "decimal-leading-zero",
    "lower-alpha", "lower-latin", "upper-alpha", "upper-latin", "lower-roman", "upper-roman",
)  # fmt: skip


class Part(NamedTuple):
    """One part of a `content` value: a string, or a function with its name and option."""

    kind: str
    value: str = ""
    option: str = ""
    separator: str = ""


def content(tokens: Tokens, _: Units) -> tuple[Part, ...] | None:
    if len(tokens) == 1 and word(tokens[0]) in ("normal", "none"):
        return None if word(tokens[0]) == "normal" else ()
    return tuple(map(_part, tokens))


def _part(token: Token) -> Part:
    if token.type == "string":
        return Part("text", token.value)
    if token.type != "function":
        raise Unsupported
    name = token.lower_name
    arguments = [argument for argument in significant(token.arguments) if argument != ","]
    if name == "content" and [word(argument) for argument in arguments] in ([], ["text"]):
        return Part("content")
    separator = ""
    if name == "counters" and len(arguments) > 1 and arguments[1].type == "string":
        separator = arguments.pop(1).value
    if name not in _PART_OPTIONS or not 1 <= len(arguments) <= 2 or not all(map(word, arguments)):
        raise Unsupported
    option = word(arguments[1]) if arguments[1:] else _PART_OPTIONS[name][0]
    if option not in _PART_OPTIONS[name]:
        raise Unsupported
    return Part(name, arguments[0].value, option, separator)


_PART_OPTIONS = {
    "attr": ("",),
    "counter": ("decimal", *COUNTER_STYLES),
    "counters": ("decimal", *COUNTER_STYLES),
    "string": ("first", "last", "first-except"),
    "element": ("first", "last", "first-except"),
}


def string_set(tokens: Tokens, _: Units) -> tuple[tuple[str, tuple[Part, ...]], ...]:
    if len(tokens) == 1 and word(tokens[0]) == "none":
        return ()
    parts = split_commas(tokens)
    if not all(len(part) > 1 and word(part[0]) for part in parts):
        raise Invalid
    return tuple((part[0].value, tuple(map(_part, part[1:]))) for part in parts)


def counters(default: int) -> Parser:
    def parse(tokens: Tokens, _: Units) -> tuple[tuple[str, int], ...]:
        changes: list[tuple[str, int]] = []
        for token in tokens:
            if word(token) not in ("", "none"):
                changes.append((token.value, default))
            elif changes and token.type == "number" and token.int_value is not None:
                changes[-1] = (changes[-1][0], token.int_value)
            elif len(tokens) > 1 or word(token) != "none":
                raise Invalid
        return tuple(changes)

    return parse


def list_style_type(tokens: Tokens, _: Units) -> Part:
    token = single(tokens)
    if token.type == "string":
        return Part("text", token.value)
    if word(token) and token.value in COUNTER_STYLES:
        return Part("counter", "list-item", token.value)
    raise Unsupported
