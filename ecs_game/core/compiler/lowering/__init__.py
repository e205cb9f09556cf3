"""From a function's syntax to a `Program`.

Syntax is in `statements`, `calls` and `expressions`. What it does to each kind of value is in the
modules that those import, which know no syntax. `builder` and `assembly` write the text,
and `widening` adds vector instructions to it.
"""
