"""Stylesheets and elements in, computed styles out (CSS Cascade 4, Selectors 4).

A declaration that the fast path does not implement is no error here. It leaves a refusal on the
computed style, which hands the document over only if it wins on an element that is displayed.
"""
