"""A block of declarations to longhands, checked but not yet computed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import tinycss2
from tinycss2.ast import FunctionBlock, ParenthesesBlock

from nextpdf_cli.errors import HandOver

from .properties import HANDED_OVER, LONGHANDS
from .shorthands import LOGICAL, SHORTHANDS
from .values import Invalid, Token, Tokens, Units, Unsupported, significant, word

MAX_SUBSTITUTIONS = 1000
_EXPANDERS = SHORTHANDS | LOGICAL


@dataclass(frozen=True)
class Refusal:
    reason: str


@dataclass(frozen=True)
class Deferred:
    """A value with `var()` in it, which can be expanded only for a given element."""

    written_as: str
    tokens: Tokens


# A string is one of the keywords `inherit` and `initial`.
Value = Tokens | str | Refusal | Deferred


class Declaration(NamedTuple):
    name: str
    value: Value
    important: bool


def parse_block(block: str | Tokens) -> list[Declaration]:
    declarations = []
    for item in tinycss2.parse_blocks_contents(block, skip_comments=True, skip_whitespace=True):
        if item.type == "declaration" and (tokens := significant(item.value)):
            name = item.name if item.name.startswith("--") else item.lower_name
            declarations += [Declaration(*pair, item.important) for pair in _longhands(name, tokens)]
    return declarations


def _longhands(name: str, tokens: Tokens) -> Iterator[tuple[str, Value]]:
    if name.startswith("--"):
        yield name, tokens
    elif name.startswith("-weasy-"):
        yield name, Refusal("CSS -weasy- properties")
    elif name in _EXPANDERS or name in LONGHANDS or name in HANDED_OVER:
        if any(map(_has_variable, tokens)):
            yield from dict.fromkeys(_names(name), Deferred(name, tokens)).items()
        else:
            yield from expand(name, tokens).items()


def _names(name: str) -> tuple[str, ...]:
    return _EXPANDERS[name][0] if name in _EXPANDERS else (name,)


def expand(name: str, tokens: Tokens) -> dict[str, Value]:
    """The longhands that a declaration sets; none, if it is invalid."""
    if len(tokens) == 1 and word(tokens[0]) in ("inherit", "initial"):
        return dict.fromkeys(_names(name), word(tokens[0]))
    try:
        parts = _EXPANDERS[name][1](tokens) if name in _EXPANDERS else {name: tokens}
        checked = {longhand: _checked(longhand, value) for longhand, value in parts.items()}
    except Invalid:
        return {}
    except Unsupported as error:
        return dict.fromkeys(_names(name), refusal(name, error))
    return {longhand: checked.get(longhand, "initial") for longhand in _names(name)}


def refusal(name: str, error: Unsupported) -> Refusal:
    keyword = str(error)
    return Refusal(f"CSS {name}: {keyword}" if keyword else f"CSS {name} with this value")


def _checked(name: str, tokens: Tokens) -> Value:
    if name in HANDED_OVER:
        harmless = tinycss2.serialize(tokens).lower() in HANDED_OVER[name].split()
        return tokens if harmless else Refusal(f"CSS {name}")
    try:
        LONGHANDS[name](tokens, Units(viewport=(1.0, 1.0)))
    except Unsupported as error:
        return refusal(name, error)
    return tokens


def _inside(token: Token) -> Tokens:
    if token.type == "function":
        return list(token.arguments)
    return list(token.content) if token.type == "() block" else ()


def _has_variable(token: Token) -> bool:
    return (token.type == "function" and token.lower_name == "var") or any(map(_has_variable, _inside(token)))


def resolve(name: str, deferred: Deferred, variables: Mapping[str, Any]) -> Value | None:
    """The longhand's value once variables are put in, or None if that makes it invalid."""
    budget = iter(range(MAX_SUBSTITUTIONS))

    def substitute(tokens: Tokens, open_names: frozenset[str]) -> list[Token]:
        result = []
        for token in significant(tokens):
            if next(budget, None) is None:
                raise HandOver("CSS var() that expands very far")
            if not _has_variable(token):
                result.append(token)
            elif token.type == "() block":
                result.append(ParenthesesBlock(0, 0, substitute(token.content, open_names)))
            elif token.lower_name != "var":
                result.append(FunctionBlock(0, 0, token.name, substitute(token.arguments, open_names)))
            else:
                arguments = significant(token.arguments)
                if not arguments or not word(arguments[0]) or arguments[0].value in open_names:
                    raise HandOver("CSS var() that is malformed or circular")
                variable = arguments[0].value
                result += substitute(variables.get(variable) or arguments[2:], open_names | {variable})
        return result

    tokens = substitute(deferred.tokens, frozenset())
    return expand(deferred.written_as, tokens).get(name) if tokens else None
