"""Elements and their styles in, the tree of boxes out (CSS 2, sections 9.2, 12 and 17.2)."""
