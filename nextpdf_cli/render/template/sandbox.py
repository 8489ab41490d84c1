"""The Jinja2 environment: sandboxed, autoescaping, strict, exact, and the same on every host and day."""

from decimal import Decimal
from typing import Any

from jinja2 import BaseLoader, StrictUndefined, nodes, pass_context
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment, modifies_known_mutable

from nextpdf_cli.render.template import arithmetic
from nextpdf_cli.render.template.filters import FILTERS, to_json
from nextpdf_cli.render.template.formats import Formats
from nextpdf_cli.render.template.places import Place, escape_for
from nextpdf_cli.render.template.rewrite import rewrite
from nextpdf_cli.render.template.values import as_text

_EXACT = (Decimal, int)


class WouldChangeVariables(BaseException):
    """The template changes a list or object in place, so it must start again on a copy of the variables."""


class Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset(arithmetic.OPERATORS)
    intercepted_unops = frozenset("+-")

    # The present job's.
    formats: Formats

    def __init__(self, loader: BaseLoader) -> None:
        super().__init__(
            loader=loader,
            autoescape=True,
            undefined=StrictUndefined,
            extensions=("jinja2.ext.do", "jinja2.ext.loopcontrols"),
            optimized=False,
        )
        # These give something else each time, or print memory addresses.
        del self.globals["lipsum"], self.filters["random"], self.filters["pprint"]
        self.policies["json.dumps_function"] = to_json
        self.filters.update(FILTERS)
        self.filters.update(_OWN_FILTERS)
        self.tests["float"] = lambda value: isinstance(value, Decimal)
        self.begin(may_change_variables=False)

    def begin(self, may_change_variables: bool) -> None:
        self._may_change_variables = may_change_variables
        # Where the blocks, includes and macros that are being printed stand, if not in text.
        self.places: list[Place] = []

    def _parse(self, source: str, name: str | None, filename: str | None) -> nodes.Template:
        return rewrite(super()._parse(source, name, filename), name).set_environment(self)  # type: ignore[return-value]

    def join_path(self, template: str, parent: str) -> str:
        return template.lstrip("/")

    def getattr(self, obj: Any, attribute: str) -> Any:
        if type(obj) is not dict:
            return super().getattr(obj, attribute)
        try:
            return obj[attribute]
        except KeyError:
            return self._missing_field(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if type(obj) is dict and isinstance(argument, str):
            return self.getattr(obj, argument)
        return super().getitem(obj, argument)

    def method(self, obj: Any, name: str) -> Any:
        return super().getattr(obj, name)

    def _missing_field(self, obj: dict[Any, Any], name: str) -> Any:
        fields = ", ".join(map(str, list(obj)[:12])) + ", …" * (len(obj) > 12)
        return self.undefined(f"the field {name!r} is missing; the object has: {fields or 'none'}", name=name)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        if not self._may_change_variables and modifies_known_mutable(obj, attr):
            raise WouldChangeVariables
        return super().is_safe_attribute(obj, attr, value)

    def wrap_str_format(self, value: Any) -> Any:
        if not (format_text := super().wrap_str_format(value)):
            return None

        def checked(*operands: Any, **named: Any) -> str:
            for operand in (*operands, *named.values()):
                if not isinstance(operand, dict):
                    as_text(operand, "a value to format")
            return format_text(*operands, **named)

        return checked

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if type(left) is Decimal and type(right) in _EXACT:
            return arithmetic.OPERATORS[operator](left, right)
        return arithmetic.calculate(operator, left, right, self.formats.amount)

    def call_unop(self, context: Context, operator: str, arg: Any) -> Any:
        return super().call_unop(context, operator, self.formats.amount(arg))


@pass_context
def _print(context: Any, value: Any, name: str, in_css_string: bool) -> str:
    if context.environment.places:
        return _print_in(context, value, name, Place.TEXT, in_css_string)
    return value if type(value) is str else as_text(value, name)


@pass_context
def _print_in(
    context: Any,
    value: Any,
    name: str,
    place: str,
    in_css_string: bool,
    literals: tuple[str, ...] = (),
    asks_escape: bool = False,
) -> str:
    text = as_text(value, name)
    if not (context.eval_ctx.autoescape or asks_escape):
        return text
    if place == Place.TEXT and context.environment.places:
        place = context.environment.places[-1]
        if in_css_string and place in (Place.CSS, Place.QUOTED_CSS):
            place = Place.CSS_STRING
    return escape_for(Place(place), text, name, is_authors=text in literals)


_OWN_FILTERS: dict[str, Any] = {
    "$print": _print,
    "$print_in": _print_in,
    "$enter": pass_context(lambda context, place: context.environment.places.append(Place(place))),
    "$leave": pass_context(lambda context, place: context.environment.places.pop()),
    "$compare": pass_context(
        lambda context, left, test, right: arithmetic.compare(
            test, left, right, context.environment.formats.amount
        )
    ),
    "$text": as_text,
    "$decimal": Decimal,
    "$repeat": arithmetic.repeat,
    "$method": pass_context(lambda context, obj, name: context.environment.method(obj, name)),
}
