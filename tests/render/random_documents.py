"""Seeded random business documents over the fast path's subset, for `random_runner.py`."""

import random

WORDS = (
    "steel bracket cable copper valve seal pump filter panel hinge bearing gasket sensor relay service "
    "delivery annual support licence survey fitting repair large small coated spare a of to and the for"
)
# Each tests a rule of line breaking, or a fallback font.
ODD_WORDS = (
    "$5–$10", "1,234.50", "(net)", "e-mail", "and/or", "well-known", "2026-07-03", "No.&nbsp;7", "20%",
    "R&amp;D", "“quoted”", "a@example.com", "Żółć", "Ελένη", "Дмитро", "Hằng", "12&nbsp;€", "—", "x→y",
    "due:", "now!", "3×4",
)  # fmt: skip
COLOURS = ("#145aa0", "#333", "#667", "darkred", "rgb(20, 110, 60)", "#000")
TINTS = ("#f3f6fa", "#eee", "#ffe9c7", "lightblue", "rgba(0, 0, 0, 0.08)")
FAMILIES = (
    "sans-serif",
    "Helvetica, Arial, sans-serif",
    "serif",
    "'Times New Roman'",
    "monospace",
    "Lato, Arial",
)

BASIC = ("inline", "boxes", "lists", "images", "tables", "spans", "breaks", "margin_boxes")
WIDE = (
    "floats", "flex", "inline_block", "positioned", "running", "nested_tables", "rowspan", "generated",
    "variables", "sizes", "typography", "attributes",
)  # fmt: skip
FEATURES = (*BASIC, *WIDE)


def document(seed, features=FEATURES):
    """HTML that reads `logo.png` from the workloads' templates, and uses about half of the features."""
    return _Writer(seed, features).document()


class _Writer:
    def __init__(self, seed, features):
        self.rng = random.Random(seed)
        self.features = {name for name in features if self.rng.random() < 0.55 or len(features) <= 3}
        self.rules = []

    def pick(self, *choices):
        return self.rng.choice(choices)

    def uses(self, feature, chance=1.0):
        return feature in self.features and self.rng.random() < chance

    def maybe(self, chance, text):
        return text if self.rng.random() < chance else ""

    def length(self, most_px):
        size = self.rng.uniform(0, most_px)
        return self.pick(f"{size:.0f}px", f"{size * 0.75:.1f}pt", f"{size / 14:.2f}em", f"{size / 3.8:.1f}mm")

    def lengths(self, most_px):
        return " ".join(self.length(most_px) for _ in range(self.pick(1, 2, 2, 4)))

    def border(self):
        return f"{self.pick('1px', '1px', '0.5pt', '2px', '3px')} solid {self.pick('#ccd', *COLOURS)}"

    def styled(self, *declarations):
        """An attribute that gives an element these declarations, inline or through a class."""
        css = "; ".join(filter(None, declarations))
        if not css or self.rng.random() < 0.4:
            return css and f' style="{css}"'
        self.rules.append(f".{(name := f'c{len(self.rules)}')} {{ {css} }}")
        return f' class="{name}"'

    def document(self):
        body = self.page_furniture() + self.blocks(self.rng.randint(2, 10), width_px=540, depth=0)
        css = "\n".join([self.page_rule(), self.body_rule(), *self.rules])
        return f"<!DOCTYPE html>\n<html><head><style>\n{css}\n</style></head>\n<body>{body}"

    def page_rule(self):
        size = self.pick("A4", "A4", "letter", "A5 landscape", "A4 landscape")
        boxes = ""
        for edge in ("top", "bottom"):
            for side in ("left", "center", "right"):
                if self.uses("margin_boxes", 0.3):
                    content = self.pick(
                        '"Page " counter(page) " of " counter(pages)', "counter(page)", '"Acme Ltd"'
                    )
                    boxes += f" @{edge}-{side} {{ content: {content}; font-size: {self.pick(7, 8, 9)}pt }}"
        margin = self.pick("20mm", "2cm 15mm", "1in", "25mm 18mm 22mm")
        rule = f"@page {{ size: {size}; margin: {margin};{boxes} }}"
        return rule + ("@page :first { margin-top: 35mm }" if self.uses("margin_boxes", 0.2) else "")

    def body_rule(self):
        size = self.pick("9pt", "10pt", "10.5pt", "12px", "13px", "14px")
        font = size + self.pick("", "/1.4", "/1.2", "/18px")
        rule = f"body {{ font: {font} {self.pick(*FAMILIES)}; {self.maybe(0.7, 'margin: 0')} }}"
        if self.uses("variables"):
            rule += f"\n:root {{ --ink: {self.pick(*COLOURS)}; --gap: {self.length(14)} }}"
            rule += "\n@media print { h2 { color: var(--ink) } } @media screen { p { display: none } }"
        return rule + ("\n* { box-sizing: border-box }" if self.uses("sizes", 0.5) else "")

    def page_furniture(self):
        if self.uses("running", 0.5):
            self.rules.append("@page { @top-center { content: element(head) } }")
            return f"<div{self.styled('position: running(head)', 'font-size: 8pt')}>{self.words(2, 4)}</div>"
        if self.uses("positioned", 0.3):
            place = (
                "position: fixed",
                "bottom: -16px",
                self.pick("left: 0", "right: 0"),
                "font: 7pt/1 serif",
            )
            return f"<div{self.styled(*place)}>{self.words(2, 5)}</div>"
        return ""

    def words(self, fewest, most):
        plain = WORDS.split()
        count = self.rng.randint(fewest, most)
        return " ".join(
            self.rng.choice(ODD_WORDS if self.rng.random() < 0.1 else plain) for _ in range(count)
        )

    def text(self, most):
        parts = [self.words(1, most)]
        while self.uses("inline", 0.45) and most > 3:
            parts += [
                self.maybe(0.9, " "),
                self.inline(),
                self.pick(" ", " ", ", ", ". "),
                self.words(1, most // 2),
            ]
        return "".join(parts)

    def inline(self):
        words = self.words(1, 3)
        if self.uses("images", 0.08):
            alignment = self.pick("baseline", "middle", "top")
            return f'<img src="logo.png"{self.styled("height: 14px", f"vertical-align: {alignment}")}>'
        if self.uses("inline_block", 0.25):
            box = ("display: inline-block", "padding: 1px 4px", f"background: {self.pick(*TINTS)}")
            return (
                f"<span{self.styled(*box, self.maybe(0.3, 'border-radius: 4px'))}>{self.words(1, 1)}</span>"
            )
        if self.rng.random() < 0.15:
            return "<br>" + words
        if self.rng.random() < 0.3:
            return (
                f"<span{self.styled(*self.text_style(), self.maybe(0.2, 'background: #fe9'))}>{words}</span>"
            )
        tag = self.pick(
            "b", "strong", "i", "em", "u", "small", "code", "sup", "sub", "s", 'a href="mailto:a@b.c"'
        )
        return f"<{tag}>{words}</{tag.split()[0]}>"

    def text_style(self):
        return (
            self.maybe(0.25, f"color: {self.pick(*COLOURS)}"),
            self.maybe(0.2, f"font-size: {self.pick('8pt', '11px', '0.9em', '110%', '1.2em', '0.8rem')}"),
            self.maybe(0.15, f"font-weight: {self.pick('bold', 600, 500, 300)}"),
            self.maybe(0.07, f"font-family: {self.pick(*FAMILIES)}"),
            f"text-transform: {self.pick('uppercase', 'capitalize')}"
            if self.uses("typography", 0.15)
            else "",
            f"letter-spacing: {self.pick('0.5px', '0.05em', '1px')}" if self.uses("typography", 0.15) else "",
        )

    def box_style(self):
        if not self.uses("boxes", 0.7):
            return ()
        return (
            self.maybe(0.5, f"margin: {self.lengths(14)}"),
            "padding: var(--gap, 2px)"
            if self.uses("variables", 0.3)
            else self.maybe(0.5, f"padding: {self.lengths(10)}"),
            self.maybe(0.4, f"border{self.pick('', '', '-top', '-bottom', '-left')}: {self.border()}"),
            self.maybe(0.3, f"background: {self.pick(*TINTS)}"),
            "border-radius: 6px" if self.uses("typography", 0.1) else "",
            f"min-height: {self.length(80)}" if self.uses("sizes", 0.2) else "",
        )

    def blocks(self, count, width_px, depth):
        return "\n".join(self.block(width_px, depth) for _ in range(count))

    def block(self, width_px, depth):
        kinds = [self.paragraph, self.paragraph, self.heading]
        optional = {"lists": self.listing, "images": self.image}
        if width_px > 400 and depth < 2:
            optional |= {
                "boxes": self.section,
                "tables": self.table,
                "spans": self.table,
                "rowspan": self.table,
            }
            optional |= {"floats": self.floats, "flex": self.flex, "inline_block": self.inline_blocks}
            optional |= {"positioned": self.positioned, "nested_tables": self.layout_table}
        kinds += [kind for feature, kind in optional.items() if feature in self.features]
        return self.rng.choice(kinds)(width_px, depth)

    def paragraph(self, width_px, depth):
        alignment = self.maybe(0.4, f"text-align: {self.pick('justify', 'justify', 'right', 'center')}")
        spacing = self.maybe(0.15, f"line-height: {self.pick(1.2, 1.6, '20px', '150%')}")
        style = self.styled(alignment, spacing, self.maybe(0.08, "text-indent: 2em"), *self.text_style())
        text = self.text(self.pick(6, 20, 90) if width_px > 300 else 10)
        if self.uses("generated", 0.3):
            name = f"g{len(self.rules)}"
            content = self.pick('"Note: "', "attr(title)", '"• "', '""; display: block; height: 5px')
            self.rules.append(
                f"#{name}::{self.pick('before', 'after')} {{ content: {content}; color: #667 }}"
            )
            style += f' id="{name}" title=" ref "'
        return f"<p{style}>{text}</p>" + self.maybe(0.08, "<hr>")

    def heading(self, width_px, depth):
        tag = self.pick("h1", "h2", "h3", "h4") if width_px > 300 else "h4"
        page_break = "page-break-before: always" if depth == 0 and self.uses("breaks", 0.25) else ""
        return f"<{tag}{self.styled(page_break, *self.box_style())}>{self.words(1, 5)}</{tag}>"

    def listing(self, width_px, depth):
        tag, items = self.pick("ul", "ol"), ""
        for _ in range(self.rng.randint(1, 5)):
            nested = (
                self.listing(width_px - 200, depth) if width_px > 400 and self.rng.random() < 0.15 else ""
            )
            items += f"<li>{self.text(14)}{nested}</li>"
        marker = self.maybe(
            0.3, f"list-style: {self.pick('none', 'square', 'lower-alpha', 'upper-roman', 'inside')}"
        )
        return f"<{tag}{self.styled(marker, self.maybe(0.3, 'padding-left: 24px'))}>{items}</{tag}>"

    def image(self, width_px, depth):
        size = self.pick(' width="120"', ' height="30"', ' style="width: 40%"', ' style="max-width: 90%"')
        return self.pick(
            '<div><img src="logo.png"{}></div>', '<p align="right"><img src="logo.png"{}></p>'
        ).format(size)

    def section(self, width_px, depth):
        width = self.maybe(
            0.4, f"width: {self.pick('80%', '440px', '12cm')}; margin: 8px {self.pick(0, 'auto')}"
        )
        limit = self.pick("max-width: 450px", "min-width: 60%") if self.uses("sizes", 0.4) else ""
        keep = "break-inside: avoid" if self.uses("breaks", 0.4) else ""
        content = self.blocks(self.rng.randint(1, 3), width_px - 100, depth + 1)
        return f"<div{self.styled(*self.box_style(), width, limit, keep)}>{content}</div>"

    def column(self):
        return self.blocks(self.rng.randint(1, 2), 200, 2) if self.rng.random() < 0.6 else self.text(8)

    def floats(self, width_px, depth):
        if self.rng.random() < 0.35:
            box = self.styled(f"float: {self.pick('left', 'right')}", "width: 120px", "margin: 0 8px 4px")
            floated = self.pick(f'<img src="logo.png"{box}>', f"<div{box}>{self.words(3, 10)}</div>")
            content = floated + self.paragraph(width_px, depth)
        else:
            sides = ("left", self.pick("left", "right"))
            widths = ("width: 48%", "width: 200px", "max-width: 45%")
            content = "".join(
                f"<div{self.styled(f'float: {side}', self.pick(*widths))}>{self.column()}</div>"
                for side in sides
            )
        if self.uses("generated", 0.6):
            self.rules.append('.row::after { content: ""; display: table; clear: both }')
            return f'<div class="row">{content}</div>'
        return self.pick(
            '<div>{}<div style="clear: both"></div></div>', '<div style="overflow: hidden">{}</div>'
        ).format(content)

    def flex(self, width_px, depth):
        container = self.styled(
            "display: flex",
            self.maybe(
                0.6, f"justify-content: {self.pick('space-between', 'flex-end', 'center', 'space-around')}"
            ),
            self.maybe(0.4, f"align-items: {self.pick('center', 'flex-start', 'flex-end')}"),
            self.maybe(0.3, "gap: 12px"),
            self.maybe(0.1, "flex-direction: column"),
        )
        sizes = ("", "", "flex: 1", "flex: 2", "width: 30%", "flex: 0 0 140px")
        items = "".join(
            f"<div{self.styled(self.pick(*sizes), self.maybe(0.3, 'padding: 4px; background: #eee'))}>"
            f"{self.column()}</div>"
            for _ in range(self.pick(2, 2, 3))
        )
        return f"<div{container}>{items}</div>"

    def inline_blocks(self, width_px, depth):
        alignment = f"vertical-align: {self.pick('top', 'top', 'middle', 'bottom', 'baseline')}"
        style = self.styled("display: inline-block", f"width: {self.pick('45%', '190px')}", alignment)
        return (
            "<div>"
            + " ".join(f"<div{style}>{self.column()}</div>" for _ in range(self.pick(2, 3)))
            + "</div>"
        )

    def positioned(self, width_px, depth):
        corner = f"{self.pick('top', 'bottom')}: {self.length(6)}; right: {self.length(10)}"
        stamp = (
            f"<div{self.styled('position: absolute', corner, 'max-width: 110px')}>{self.words(1, 2)}</div>"
        )
        box = self.styled(
            "position: relative", "padding-right: 130px", "min-height: 50px", self.maybe(0.3, "left: 6px")
        )
        return f"<div{box}>{stamp}{self.text(25)}</div>"

    def layout_table(self, width_px, depth):
        inner = self.table(250, depth + 1)
        return f'<table width="100%"><tr valign="top"><td>{self.column()}</td><td>{inner}</td></tr></table>'

    def table(self, width_px, depth):
        columns = self.rng.randint(2, 5) if width_px > 400 else 2
        rows = self.pick(2, 4, 8, 45) if depth == 0 else self.rng.randint(1, 4)
        name = f"t{len(self.rules)}"
        self.table_rules(name)
        head = "".join(f"<th{self.column_width(columns)}>{self.words(1, 2)}</th>" for _ in range(columns))
        parts = (
            self.maybe(0.7, f"<thead><tr>{head}</tr></thead>") + f"<tbody>{self.rows(rows, columns)}</tbody>"
        )
        if self.uses("spans", 0.4):
            parts += f'<tfoot><tr><td colspan="{columns - 1}">Total</td><td>{self.amount()}</td></tr></tfoot>'
        attributes = ""
        if self.uses("attributes", 0.6):
            attributes = self.pick(
                ' border="1"', ' cellpadding="4" cellspacing="0"', ' align="center"', ' bgcolor="#eeeeee"'
            )
        return f'<table id="{name}"{attributes}>{parts}</table>'

    def table_rules(self, name):
        layout = self.pick(
            "",
            "width: 100%",
            "width: 100%",
            "width: 100%; table-layout: fixed",
            "width: 85%; margin-left: auto",
        )
        borders = self.pick(
            "", "border-collapse: collapse", "border-collapse: collapse", "border-spacing: 4px 2px"
        )
        cell = (
            self.maybe(0.8, f"padding: {self.lengths(6)}"),
            self.maybe(0.6, f"border{self.pick('', '-bottom', '-top')}: {self.border()}"),
            self.maybe(0.5, f"vertical-align: {self.pick('top', 'top', 'bottom', 'baseline')}"),
        )
        frame = self.maybe(0.2, f"border: {self.border()}")
        self.rules += filter(None, (
            f"#{name} {{ {'; '.join(filter(None, (layout, borders, frame)))} }}",
            f"#{name} td, #{name} th {{ {'; '.join(filter(None, cell))} }}",
            self.maybe(0.5, f"#{name} th {{ text-align: left; background: {self.pick(*TINTS)} }}"),
            self.maybe(0.3, f"#{name} tr:nth-child(even) {{ background: {self.pick(*TINTS)} }}"),
            self.maybe(0.5, f"#{name} td:last-child {{ text-align: right; white-space: nowrap }}"),
            f"#{name} tr {{ break-inside: avoid }}" if self.uses("breaks", 0.5) else "",
        ))  # fmt: skip

    def column_width(self, columns):
        if self.uses("attributes", 0.15):
            return self.pick(' width="110"', ' align="right"')
        return self.maybe(0.2, f' style="width: {self.pick(f"{100 // columns}%", "100px")}"')

    def amount(self):
        return f"{self.rng.randint(1, 10 ** self.rng.randint(2, 6)) / 100:,.2f}"

    def rows(self, count, columns):
        html, spanned = "", 0
        for row in range(count):
            cells = [
                self.text(self.pick(3, 9)),
                *(self.words(1, 2) for _ in range(columns - 2)),
                self.amount(),
            ]
            cells = [f"<td>{cell}</td>" for cell in cells]
            if spanned:
                cells, spanned = cells[1:], spanned - 1
            elif row and row < count - 2 and self.uses("rowspan", 0.15):
                spanned = self.pick(1, 2)
                cells[0] = cells[0].replace("<td", f'<td rowspan="{spanned + 1}"', 1)
            elif row and self.uses("spans", 0.12):
                cells[:2] = [cells[0].replace("<td", '<td colspan="2"', 1)]
            html += f"\n<tr>{''.join(cells)}</tr>"
        return html
