"""The batch executor: Nengo's built model, compiled for a numba kernel.

model → `graph` → `support` checks it → `compiler` → `circuit` → `kernel`
"""
