"""`@compiled`. What it can prove it makes fast, and the rest it asks Python to do, in place.

syntax/     a function's source, with the numeric exceptions written in, as simple steps
frontend/   steps -> IR: the types of values, and inlining
builtins/   the table of fast forms
builder/    what those two write with: values, guards, the general path, and inputs
ir.py       typed operations in blocks. It can be printed and verified
passes/     one file each, listed in order
llvm/       IR -> machine code, and its one cache
storing/    whole programs on disk, with all that they were made from
tick.py     the tick's own machine code, as Python. layouts.py has what it sees of a world
calling/    running as Python until compiling pays, and going back to it where a guard fails
"""
