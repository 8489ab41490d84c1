"""Changes to a template's syntax tree, made once, before Jinja2 compiles it.

Each hands an expression to one of the sandbox's own filters, whose names begin with `$` so that no template
can write them, together with what only the tree knows: the expression's name, and its place in the HTML.
"""

from typing import Any

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from nextpdf_cli.render.template.places import IN_STYLESHEET, Place, start_of

# Filters whose refusals name their operand.
_NAMING_FILTERS = ("money", "number", "date")
# Filters that would turn null into "None" before it is printed.
_TEXT_FILTERS = (
    "barcode", "capitalize", "center", "e", "escape", "forceescape", "indent", "lower", "qr", "replace",
    "safe", "string", "striptags", "title", "trim", "truncate", "upper", "urlize", "wordwrap",
)  # fmt: skip
_DICT_METHODS = frozenset(name for name in dir(dict) if not name.startswith("_"))


def rewrite(template: nodes.Template, name: str | None) -> nodes.Template:
    literals = (node.value for node in template.find_all(nodes.Const))
    _Rewriter(name, tuple(dict.fromkeys(text for text in literals if isinstance(text, str)))).visit(template)
    return template


class _Rewriter(NodeTransformer):
    def __init__(self, name: str | None, literals: tuple[str, ...]) -> None:
        self._position = start_of(name)
        # Where this would be if the present file, block or macro turned out to be printed within CSS.
        self._position_as_css = IN_STYLESHEET
        self._literals = literals

    def visit_Output(self, node: nodes.Output) -> Any:
        statements: list[nodes.Node] = []
        for child in node.nodes:
            if isinstance(child, nodes.TemplateData):
                self._position = self._position.after(child.data)
                self._position_as_css = self._position_as_css.after(child.data)
                printed: list[nodes.Node] = [nodes.Output([child], lineno=child.lineno)]
            else:
                printed = self._printed(child)
            statements += printed
        return statements

    def _printed(self, expression: nodes.Expr) -> list[nodes.Node]:
        name, place = _name_of(expression), self._position.place
        calls_macro = isinstance(expression, nodes.Call)
        # `| e` asks for escaping, and what it gives would pass for trusted markup.
        asks_escape = isinstance(expression, nodes.Filter) and expression.name in ("e", "escape")
        if asks_escape:
            expression = expression.node  # type: ignore[attr-defined]
        expression = self.visit(expression)
        in_string = self._position_as_css.place is Place.CSS_STRING
        if place is Place.TEXT and not asks_escape:
            expression = _filtered("$print", expression, name, in_string)
        else:
            arguments = (name, place.value, in_string, self._literals, asks_escape)
            expression = _filtered("$print_in", expression, *arguments)
        if place is Place.AFTER_ANGLE:
            self._position = self._position.after("x")
        output = nodes.Output([expression], lineno=expression.lineno)
        return self._in_place(output, place) if calls_macro else [output]

    def _in_place(self, node: nodes.Node, place: Place) -> list[nodes.Node]:
        """A block, include or macro is compiled as text, so it is told at run time where it really stands."""
        if place in (Place.TEXT, Place.TAG, Place.AFTER_ANGLE):
            return [node]
        enter, leave = (
            nodes.ExprStmt(_filtered(step, nodes.Const(place.value, lineno=node.lineno)), lineno=node.lineno)
            for step in ("$enter", "$leave")
        )
        return [enter, node, leave]

    def visit_Block(self, node: nodes.Block) -> Any:
        place, self._position_as_css = self._position.place, IN_STYLESHEET
        return self._in_place(self.generic_visit(node), place)

    def visit_Include(self, node: nodes.Include) -> Any:
        return self._in_place(self.generic_visit(node), self._position.place)

    def visit_If(self, node: nodes.If) -> Any:
        """Every branch begins where the `if` stands, and the first says where all of them end."""
        start, ends = self._position, []
        node.test = self.visit(node.test)
        for branch in (node.body, node.elif_, node.else_):
            statements = []
            for statement in branch:
                if branch is node.elif_:
                    self._position = start
                visited = self.visit(statement)
                statements += visited if isinstance(visited, list) else [visited]
            branch[:] = statements
            ends.append(self._position)
            self._position = start
        self._position = ends[0]
        return node

    def _visit_captured(self, node: nodes.Node) -> Any:
        """Text that is printed elsewhere does not move this place."""
        positions = self._position, self._position_as_css
        self._position_as_css = IN_STYLESHEET
        self.generic_visit(node)
        self._position, self._position_as_css = positions
        return node

    visit_Macro = visit_AssignBlock = _visit_captured

    def visit_Const(self, node: nodes.Const) -> Any:
        if isinstance(node.value, float):
            return _filtered("$decimal", nodes.Const(repr(node.value), lineno=node.lineno))
        return node

    def visit_Concat(self, node: nodes.Concat) -> Any:
        node.nodes = [self._as_text(operand) for operand in node.nodes]
        return node

    def visit_Filter(self, node: nodes.Filter) -> Any:
        operand = node.node
        if operand is None:
            return self.generic_visit(node)
        name = _name_of(operand)
        if node.name in ("money", "number"):
            node.node = _as_sum(operand)
        self.generic_visit(node)
        if node.name in _NAMING_FILTERS:
            node.kwargs.append(nodes.Keyword("name", nodes.Const(name)))  # type: ignore[arg-type]
        elif node.name in _TEXT_FILTERS and node.node:
            node.node = _filtered("$text", node.node, name)
        return node

    def visit_Add(self, node: nodes.Add) -> Any:
        """With a literal on one side, `"0" + month` is meant as text."""
        if _is_literal_text(node.left) or _is_literal_text(node.right):
            return self.visit(nodes.Concat([node.left, node.right], lineno=node.lineno))
        return self.generic_visit(node)

    def visit_Mul(self, node: nodes.Mul) -> Any:
        if _is_literal_text(node.left):
            count = [self.visit(node.right)]
            return nodes.Filter(node.left, "$repeat", count, [], None, None, lineno=node.lineno)
        return self.generic_visit(node)

    def visit_Compare(self, node: nodes.Compare) -> Any:
        self.generic_visit(node)
        if any(operand.op in ("in", "notin") for operand in node.ops):
            return node
        result: nodes.Expr | None = None
        left = node.expr
        for operand in node.ops:
            test = _filtered("$compare", left, operand.op)
            test.args.append(left := operand.expr)
            result = nodes.And(result, test, lineno=node.lineno) if result else test
        return result

    def visit_Call(self, node: nodes.Call) -> Any:
        """`order.items` is the variable's own field, and only `order.items()` is the method."""
        self.generic_visit(node)
        if isinstance(node.node, nodes.Getattr) and node.node.attr in _DICT_METHODS:
            node.node = _filtered("$method", node.node.node, node.node.attr)
        return node

    def _as_text(self, operand: nodes.Expr) -> nodes.Expr:
        name = _name_of(operand)
        return _filtered("$text", self.visit(operand), name)


def _as_sum(node: nodes.Expr) -> nodes.Expr:
    """What is added up to be printed as an amount is a number, also where it is given as text."""
    if not isinstance(node, nodes.Add | nodes.Sub | nodes.Mul | nodes.Div):
        return node
    node.left, node.right = (
        _filtered("$amount", side, _name_of(side))
        if isinstance(side, nodes.Name | nodes.Getattr | nodes.Getitem)
        else _as_sum(side)
        for side in (node.left, node.right)
    )
    return node


def _filtered(name: str, operand: nodes.Expr, *arguments: object) -> nodes.Filter:
    constants: list[nodes.Expr] = [nodes.Const(argument) for argument in arguments]
    return nodes.Filter(operand, name, constants, [], None, None, lineno=operand.lineno)


def _is_literal_text(node: nodes.Expr) -> bool:
    return isinstance(node, nodes.Const) and isinstance(node.value, str)


def _name_of(node: nodes.Node | None) -> str:
    match node:
        case nodes.Name():
            return node.name
        case nodes.Getattr():
            return f"{_name_of(node.node)}.{node.attr}"
        case nodes.Getitem():
            return (
                f"{_name_of(node.node)}[{node.arg.value!r}]"
                if isinstance(node.arg, nodes.Const)
                else (f"{_name_of(node.node)}[…]")
            )
        case nodes.Filter():
            return f"{_name_of(node.node)} | {node.name}"
        case nodes.Call():
            return f"{_name_of(node.node)}(…)"
    return "a value"
