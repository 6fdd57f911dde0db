"""Python functions as operators.

Each call splits a function into a key and a state (`captures`). A new key is compiled by Numba
(`compiler`), to LTO-IR for a GPU or to LLVM IR for the CPU, which `jit` turns into host functions.
Numba is imported only when the disk cache lacks the code.
"""
