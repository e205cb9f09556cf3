"""Writing IR. Each class here adds one job to the one before it:

emitter   operations and blocks
values    typed values, and where control flow meets
guards    checkpoints, and giving way to Python
general   boxing, references, and calls into Python
inputs    looking into Python objects, and what is loaded once
"""
