"""Pages of fragments in, a PDF out (CSS 2, appendix E; ISO 32000).

Operators are written in CSS pixels from the top left corner of the paper, with y negated.
"""
