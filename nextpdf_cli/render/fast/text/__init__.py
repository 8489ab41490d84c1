"""Characters in; glyph widths, font subsets and places to break a line (UAX #14) out.

One character is one glyph here. Text that needs shaping or reordering is handed over.
"""
