"""The Jinja2 environment: sandboxed, strict, exact, and the same on every host and day."""

from decimal import Decimal
from functools import cached_property
from typing import Any

from jinja2 import BaseLoader, StrictUndefined, Template
from jinja2.runtime import BlockReference, Context, LoopContext, Macro
from jinja2.sandbox import SandboxedEnvironment, SandboxedFormatter, modifies_known_mutable, safe_range

from nextpdf_cli.render.template import arithmetic, filters, output, translations
from nextpdf_cli.render.template.comparison import comparable, key_in, sort_keys
from nextpdf_cli.render.template.compiler import Compiler, Lexer
from nextpdf_cli.render.template.girocode import girocode
from nextpdf_cli.render.template.interpolation import brace_format
from nextpdf_cli.render.template.job import JOB
from nextpdf_cli.render.template.text import traced
from nextpdf_cli.render.template.values import Refused, as_list, as_text, as_whole, kind_of

_QUICK = (Decimal, int)
# These are safe, and the sandbox would take long to find that out for each row.
_LOOP_COUNTS = frozenset(("index", "index0", "revindex", "revindex0", "first", "last", "length"))


class WouldChangeVariables(BaseException):
    """The template changes a list or object in place, so it must start again on a copy of the variables."""


class _Template(Template):
    def _get_default_module(self, ctx: Context | None = None) -> Any:
        """Jinja2 would run an import once for all jobs, and its `set`s would keep the first one's locale."""
        job = JOB.get()
        if self not in job.modules:
            job.modules[self] = self.make_module({"locale": job.locale})
        return job.modules[self]


class Sandbox(SandboxedEnvironment):
    code_generator_class = Compiler
    template_class = _Template
    concat = staticmethod(output.captured)
    intercepted_binops = frozenset(arithmetic.OPERATORS)
    intercepted_unops = frozenset("+-")

    def __init__(self, loader: BaseLoader) -> None:
        super().__init__(
            loader=loader,
            autoescape=True,
            undefined=StrictUndefined,
            extensions=("jinja2.ext.do", "jinja2.ext.i18n", "jinja2.ext.loopcontrols"),
            optimized=False,
        )
        # These give something else each time, or print memory addresses.
        del self.globals["lipsum"], self.filters["random"], self.filters["pprint"]
        self.policies["json.dumps_function"] = filters.to_json
        self.filters.update(filters.FILTERS)
        self.tests.update(filters.TESTS)
        self.globals.update(translations.GLOBALS, girocode=girocode, range=_range)
        # `{% trans %}` then passes its values to those functions.
        self.newstyle_gettext = True

    @cached_property
    def lexer(self) -> Lexer:
        return Lexer(self)

    def make_globals(self, d: Any) -> dict[str, Any]:
        """A plain dict, since every job copies it and a ChainMap is slow to copy."""
        return {**self.globals, **(d or {})}

    def join_path(self, template: str, parent: str) -> str:
        return template.lstrip("/")

    def getattr(self, obj: Any, attribute: str) -> Any:
        if type(obj) is not dict:
            is_count = type(obj) is LoopContext and attribute in _LOOP_COUNTS
            return getattr(obj, attribute) if is_count else super().getattr(obj, attribute)
        try:
            return obj[attribute]
        except KeyError:
            fields = ", ".join(map(str, list(obj)[:12])) + ", …" * (len(obj) > 12)
            hint = f"the field {attribute!r} is missing; the object has: {fields or 'none'}"
            return self.undefined(hint, name=attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if type(obj) is dict:
            return self.getattr(obj, key_in(obj, argument))
        if isinstance(argument, Decimal) or (isinstance(argument, str) and argument.isdecimal()):
            argument = as_whole(argument, "the index")
        return super().getitem(obj, argument)

    def method(self, obj: Any, name: str) -> Any:
        """`order.items` is the variable's own field, and only `order.items()` is the method."""
        return super().getattr(obj, name) if hasattr(dict, name) else self.getattr(obj, name)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        if modifies_known_mutable(obj, attr) and not JOB.get().owns_variables:
            raise WouldChangeVariables
        return super().is_safe_attribute(obj, attr, value)

    def wrap_str_format(self, value: Any) -> Any:
        if not super().wrap_str_format(value):
            return None
        if value.__name__ == "format_map":
            return lambda named: brace_format(SandboxedFormatter(self), value.__self__, (), named)
        return lambda *operands, **named: brace_format(
            SandboxedFormatter(self), value.__self__, operands, named
        )

    def call(self, context: Context, function: Any, /, *operands: Any, **named: Any) -> Any:
        if not callable(function):
            hint = "a variable may hide one, as `set _ = …` and `for _ in …` hide _()"
            raise Refused(f"{kind_of(function)} is called like a function; {hint}")
        owner = getattr(function, "__self__", None)
        if isinstance(owner, (str, list, tuple, dict, LoopContext)):
            # Jinja2 adds these to every call in a loop or a block.
            named.pop("_loop_vars", None)
            named.pop("_block_vars", None)
            return _call_method(owner, function.__name__, operands, named)
        if isinstance(function, LoopContext):
            operands = tuple(map(as_list, operands))
        result = super().call(context, function, *operands, **named)
        # Jinja2 has copied their text into a new Markup, which has lost its twin.
        return JOB.get().captured if isinstance(function, (Macro, BlockReference)) else result

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if type(left) is Decimal and type(right) in _QUICK and operator in ("+", "-", "*"):
            return arithmetic.OPERATORS[operator](left, right)
        return arithmetic.calculate(operator, left, right)

    def call_unop(self, context: Context, operator: str, arg: Any) -> Any:
        return arithmetic.exactly(operator, 0, arg)


def _range(*bounds: Any) -> range:
    return safe_range(*(as_whole(bound, "a bound of range") for bound in bounds))


def _call_method(owner: Any, name: str, operands: tuple[Any, ...], named: dict[str, Any]) -> Any:
    """A method that prints or compares follows the same rules as the filter or operator that does."""
    match owner, name, operands:
        case str(), "join", [values]:
            return filters.join(values, owner)
        case str(), "replace", [old, new, *rest]:
            operands = (as_text(old), as_text(new), *rest)
        case (list() | tuple(), "index" | "count" | "remove", _) | (LoopContext(), "changed", _):
            operands = comparable(operands)
            if name == "remove":
                name, operands = "pop", (comparable(owner).index(*operands),)
            elif name != "changed":
                owner = comparable(owner)
        case list(), "sort", []:
            owner[:] = filters.in_order(owner, sort_keys(owner), **named)
            return None
        case dict(), "get" | "pop" | "setdefault", [key, *rest]:
            operands = (key_in(owner, key), *rest)
        case dict(), "update", [dict() as members]:
            operands = ({key_in(owner, key): value for key, value in members.items()},)
    if isinstance(owner, str):
        return traced(
            lambda text, *rest, **more: getattr(text, name)(*rest, **more), owner, *operands, **named
        )
    return getattr(owner, name)(*operands, **named)
