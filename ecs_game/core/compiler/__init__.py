"""`@compiled`. A function of the world goes through four steps, each in a module or package:

reading    finds its syntax tree, and what its names refer to
checking   refuses syntax that has no meaning in machine code
lowering   works out the kind of every value, and writes LLVM's language: a `Program`
calling    runs it as Python until compiling pays, and then as machine code

A function of arrays alone goes to Numba instead, through `kernels`.
"""
