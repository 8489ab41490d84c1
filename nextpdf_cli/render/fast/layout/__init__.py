"""Boxes in, pages of placed fragments out (CSS 2, sections 9, 10 and 17; Flexbox 1; Fragmentation 3).

Each page is laid out from a token that says where the page before it stopped. Where the
specifications leave a choice, or WeasyPrint departs from them, we do as WeasyPrint does, so that a
hand-over moves no word.
"""
