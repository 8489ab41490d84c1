import hashlib

import pytest
import tinycss2
from selectolax.lexbor import LexborHTMLParser

from nextpdf_cli.assets import Assets
from nextpdf_cli.errors import Code
from nextpdf_cli.manifest.model import Input
from nextpdf_cli.render.template import Templates
from tests.render.jobs import filled, job, refusal


@pytest.mark.parametrize(
    ("expression", "variables", "printed"),
    [
        ("net * 0.2", {"net": 19.9}, "3.98"),
        ("0.1 + 0.2", {}, "0.3"),
        ("net * (rate / 100)", {"net": 10.5, "rate": 19}, "1.995"),
        ("100 / 0.5", {}, "200"),
        ("-net", {"net": "19.90"}, "-19.90"),
        ("price * count", {"price": "5", "count": 3}, "15"),
        ("count * price", {"price": "19.90", "count": "3"}, "59.70"),
        ("net + vat", {"net": "19.90", "vat": "4"}, "23.90"),
        ("(net + vat) | number", {"net": "100", "vat": "20"}, "120"),
        ("a | sort | join(' ')", {"a": ["10.00", "9.50", 9.75]}, "9.50 9.75 10.00"),
        ("a | sort(reverse=true) | join(' ')", {"a": ["b", "10", "C", "9"]}, "C b 9 10"),
        ("(a | max) ~ ' ' ~ (a | min)", {"a": ["9.50", "10.00", "-1"]}, "10.00 -1"),
        ("(a | max(attribute='n')).n", {"a": [{"n": "9.50"}, {"n": "10.00"}]}, "10.00"),
        ("[] | max | default('none')", {}, "none"),
        ("lines | sum(attribute='a')", {"lines": [{"a": "0.10"}, {"a": 0.2}]}, "0.30"),
        ("paid < total", {"paid": "9.50", "total": "10.00"}, "True"),
        ("0 < total <= 10.0", {"total": "10.00"}, "True"),
        ("total == 0", {"total": "0.00"}, "True"),
        ("code == '7'", {"code": "007"}, "False"),
        ("x | round(2)", {"x": 2.665}, "2.67"),
        ("x | round(1, 'floor')", {"x": 2.68}, "2.6"),
        ("'%.2f of %s' | format(x, 'y')", {"x": 2.675}, "2.68 of y"),
        ("'%05d' % x", {"x": 42}, "00042"),
        ("'{:,.2f}'.format(x)", {"x": 1234.565}, "1,234.57"),
        ("x | float * 3", {"x": "0.1"}, "0.3"),
        ("x | int(7)", {"x": "none"}, "7"),
        ("'0' * 3 ~ ('0' + month)", {"month": "7"}, "00007"),
        ("first + last", {"first": "A", "last": "b"}, "Ab"),
        ("x | default('-')", {"x": None}, "-"),
        ("x | default('-')", {"x": 0}, "0"),
        ("'late' if late", {"late": False}, ""),
        ("order.items | length", {"order": {"items": [1, 2]}}, "2"),
        ("order.items() | list | length", {"order": {"items": [1, 2]}}, "1"),
        ("order.get('a', 'none')", {"order": {}}, "none"),
        ("order.values is defined", {"order": {}}, "False"),
        ("x | tojson", {"x": {"a": 1.5}}, '{"a":1.5}'),
        ("x | safe", {"x": "<b>"}, "<b>"),
    ],
)
def test_expressions(expression, variables, printed):
    assert filled(f"{{{{ {expression} }}}}", **variables) == printed


@pytest.mark.parametrize(
    ("expression", "variables", "cause"),
    [
        ("total", {}, "'total' is undefined"),
        ("customer.nmae", {"customer": {"name": "A"}}, "'nmae' is missing; the object has: name"),
        ("customer.street", {"customer": {"street": None}}, "customer.street is null"),
        ("customer", {"customer": {"name": "A"}}, "customer is an object"),
        ("lines", {"lines": [1]}, "lines is a list"),
        ("name.title", {"name": "a"}, "name.title is a function"),
        ("'No. ' ~ x", {"x": None}, "x is null"),
        ("x | urlencode", {"x": None}, "is null"),
        ("x > 0", {}, "'x' is undefined"),
        ("x | upper", {"x": None}, "x is null"),
        ("[x] | join", {"x": None}, "is null"),
        ("'%s' % x", {"x": None}, "is null"),
        ("'{}'.format(x)", {"x": None}, "is null"),
        ("x | float", {"x": "n/a"}, "not a number"),
        ("x | int", {"x": None}, "null"),
        ("x * 2", {"x": "1,234"}, "ambiguous"),
        ("x + y", {"x": "1", "y": "2"}, "ambiguous"),
        ("1 / x", {"x": 0}, "division by zero"),
        ("9 ** (9 ** 9)", {}, "too large"),
        ("'x' * 10 ** 10", {}, "limit"),
        ("range(10 ** 9) | list", {}, "Range too big"),
        ("[1, 2] | random", {}, "No filter named 'random'"),
        ("lipsum()", {}, "undefined"),
        ("''.__class__", {}, "unsafe"),
        ("cycler.__init__.__globals__", {}, "unsafe"),
        ("1 +", {}, "unexpected"),
    ],
)
def test_what_would_print_something_wrong_is_refused_with_its_line(expression, variables, cause):
    detail = refusal(filled, f"\n\n<p>{{{{ {expression} }}}}", **variables)
    assert detail.startswith("input.inline, line 3: ")
    assert cause in detail


HOSTILE = [
    "",
    "x onload=y",
    '"><img src=logo.png>',
    "'><b>",
    "red;display:none",
    "red}p{display:none",
    "</style><p>",
    "a\\",
    "*/ p{display:none} /*",
    "x) ; y:url(logo.png",
    "url(logo.png)",
    "script",
    "a\nb",
]
PLACES = [
    "<p>{{ v }}</p>",
    '<p title="{{ v }}" id=a>',
    "<p title='{{ v }}' id=a>",
    "<p title={{ v }} id=a>",
    "<p style=color:{{ v }} id=a>",
    '<p style="color: {{ v }}; margin: 0">',
    '<p {% if true %}style="color: {% else %}title="{% endif %}{{ v }}">',
    "<style>p { color: {{ v }}; margin: 0 }</style>",
    '<style>p::after { content: "{{ v }}"; margin: 0 }</style>',
    "<style>p { background: url({{ v }}); margin: 0 }</style>",
    "<style>/* it's {{ v }} */ p { margin: 0 }</style>",
    "<style>{% block css %}p { color: {{ v }} }{% endblock %}</style>",
    "{% macro rule(c) %}color: {{ c }}{% endmacro %}<style>p { {{ rule(v) }} }</style>",
    '<p style="color: {{ v | e }}" title={{ v | escape }}>',
    '<style>{% macro m() %}p { content: "{{ v }}"; top: 0 }{% endmacro %}{{ m() }}</style>',
    "<!-- {{ v }} --><p>",
]


def structure(html):
    def declarations(css):
        return [item.name for item in tinycss2.parse_blocks_contents(css) if item.type == "declaration"]

    shape = []
    for node in LexborHTMLParser(html).css("*"):
        shape.append((node.tag, sorted(node.attributes), declarations(node.attributes.get("style") or "")))
        if node.tag == "style":
            rules = tinycss2.parse_stylesheet(node.text(), skip_comments=True, skip_whitespace=True)
            shape.append([declarations(rule.content) for rule in rules])
    return shape


@pytest.mark.parametrize("template", PLACES)
def test_a_variable_adds_no_element_attribute_rule_or_declaration(template):
    expected = structure(filled(template, v="red"))
    for value in HOSTILE:
        try:
            html = filled(template, v=value)
        except Exception as error:
            assert "would add" in str(error)
        else:
            assert structure(html) == expected, html


def test_text_in_a_css_string_reads_as_it_was_given():
    name = 'AT&T "Süd" <a> \\ 1'
    css = LexborHTMLParser(filled('<style>"{{ name }}"</style>', name=name)).css_first("style").text()
    assert tinycss2.parse_one_component_value(css).value == name


def test_a_block_and_an_include_know_that_they_stand_in_a_stylesheet(tmp_path):
    (tmp_path / "base.html").write_text(
        '<style>{% block css %}{% endblock %}{% include "a.css" %}</style>{{ b }}'
    )
    (tmp_path / "a.css").write_text('p::after { content: "{{ b }}" }')
    child = '{% extends "base.html" %}{% block css %}p { color: {{ a }} }{% endblock %}'
    assert filled(child, templates=tmp_path, a="red", b="&").endswith('"\\26 " }</style>&amp;')
    footer = '{% extends "base.html" %}{% block css %}p { content: "{{ a }}" }{% endblock %}'
    assert '"AT\\26 T"' in filled(footer, templates=tmp_path, a="AT&T", b="")
    assert "would add CSS" in refusal(filled, child, templates=tmp_path, a="red; top: 0", b="")


@pytest.mark.parametrize(
    ("template", "html"),
    [
        ("<p style=\"{{ 'color: red; top: 0' if v }}\">", '<p style="color: red; top: 0">'),
        ("<p {{ 'class=\"late\"' if v }}>", '<p class="late">'),
        ('<p style="color: {{ c }}; width: {{ v }}%">', '<p style="color: rgb(1, 2, 3); width: 2%">'),
        ("<h{{ v }}>a</h{{ v }}>", "<h2>a</h2>"),
        ("Anna <{{ mail }}> {{ c }}", "Anna <&#97;@b.example> rgb(1, 2, 3)"),
    ],
)
def test_ordinary_uses_within_tags_work(template, html):
    assert filled(template, v=2, c="rgb(1, 2, 3)", mail="a@b.example") == html


def test_a_template_may_change_lists_but_not_the_manifests(tmp_path):
    manifest = job(
        "{% do lines.append(2) %}{% do d.update(a=1) %}{{ lines | join }}", {"lines": [1], "d": {}}
    )
    templates = Templates(Assets(tmp_path))
    assert [templates.html_of(manifest, []) for _ in range(2)] == ["12", "12"]
    assert manifest.variables == {"lines": [1], "d": {}}


def test_bom_and_crlf_read_like_a_clean_file_and_an_edit_is_seen(tmp_path):
    templates, manifest = Templates(Assets(tmp_path)), job(variables={"a": 1}, template="t.html")
    assert "'t.html' is not in the templates folder" in refusal(templates.html_of, manifest, [])
    (tmp_path / "t.html").write_bytes(b"\xef\xbb\xbf<pre>\r\n{{ a }}\r\n</pre>")
    assert templates.html_of(manifest, []) == "<pre>\n1\n</pre>"
    (tmp_path / "t.html").write_bytes(b"{{ a }}!")
    assert templates.html_of(manifest, []) == "1!"
    (tmp_path / "t.html").write_bytes(b"caf\xe9")
    assert "not UTF-8" in refusal(templates.html_of, manifest, [])


def test_an_error_names_the_innermost_template(tmp_path):
    (tmp_path / "row.html").write_text("<tr>\n{{ price }}")
    assert refusal(filled, '{% include "row.html" %}', templates=tmp_path).startswith("row.html, line 2: ")
    assert filled('{% include "none.html" ignore missing %}', templates=tmp_path) == ""


def test_includes_stay_within_the_folder(tmp_path):
    (tmp_path / "secret").write_text("secret")
    (folder := tmp_path / "templates").mkdir()
    (folder / "link").symlink_to(tmp_path / "secret")
    for name in ("../secret", "link"):
        assert "outside" in refusal(filled, "{% include name %}", templates=folder, name=name)


def test_endless_templates_are_refused(tmp_path):
    (tmp_path / "t.html").write_text('{% include "t.html" %}')
    assert "without end" in refusal(filled, '{% include "t.html" %}', templates=tmp_path)
    flood = "{% for a in range(99999) %}{% for b in range(99999) %}{{ text }}{% endfor %}{% endfor %}"
    assert "limit of 67,108,864 characters" in refusal(filled, flood, text="x" * 10_000)


def test_input_is_a_template_only_with_variables_and_its_hash_is_checked(tmp_path):
    templates = Templates(Assets(tmp_path))
    digest = hashlib.sha256(b"{{ 1 }}").hexdigest()
    assert templates.html_of(job(input=Input(inline="{{ 1 }}", content_hash=digest)), []) == "{{ 1 }}"
    assert templates.html_of(job("{{ 1 }}", {}), []) == "1"
    wrong = job(input=Input(inline="other", content_hash=digest))
    assert "content_hash" in refusal(templates.html_of, wrong, [], code=Code.MANIFEST_INVALID)
