"""What every peer needs: formatted values and, for those that take it, the HTML."""

import datetime
import functools
from pathlib import Path

import babel
import jinja2

TEMPLATES = Path(__file__).parents[2] / "workloads" / "templates"
FOOTER = "Northwind Supplies Ltd · VAT GB 123 4567 89"
SELLER = ("Northwind Supplies Ltd", "1 Harbour Street", "Leeds LS1 4AP")


@functools.cache
def locale_of(tag):
    return babel.Locale.parse(tag, sep="-")


def money(amount, currency, tag):
    locale = locale_of(tag)
    return locale.currency_formats["standard"].apply(amount, locale, currency=currency)


@functools.cache
def date(text, tag):
    locale = locale_of(tag)
    return locale.date_formats["medium"].apply(datetime.date.fromisoformat(text), locale)


_jinja = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, auto_reload=False)
_jinja.filters["money"] = jinja2.pass_context(lambda page, amount, code: money(amount, code, page["locale"]))
_jinja.filters["date"] = jinja2.pass_context(lambda page, text: date(text, page["locale"]))


def html_without_css(manifest):
    """The stylesheet is given apart, so that a peer can parse it once."""
    html = _jinja.get_template(manifest["template"]).render(manifest["variables"], locale=manifest["locale"])
    return html.replace('<link rel="stylesheet" href="business.css">', "")


def invoice_text(manifest):
    """The invoice's values as text, for the peers that are written by hand."""
    values, tag = manifest["variables"], manifest["locale"]
    amount = functools.partial(money, currency=values["currency"], tag=tag)
    return {
        "number": values["number"],
        "issued": date(values["issued"], tag),
        "customer": [values["customer"][part] for part in ("name", "street", "city")],
        "lines": [
            [
                line["description"],
                str(line["quantity"]),
                amount(line["price"]),
                amount(line["price"] * line["quantity"]),
            ]
            for line in values["lines"]
        ],
        "totals": [
            ["Net", amount(values["net"])],
            ["VAT 20%", amount(values["vat"])],
            ["Total due", amount(values["net"] + values["vat"])],
        ],
    }
