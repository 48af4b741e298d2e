"""Engines run in processes of their own, so that a fault costs one board and nothing more.

    runner → pool → Worker ⇄ engine process (`child`), under a `keeper` that ends it and its own

Pools such as pebble and loky time whole tasks. Here one task is many boards, each with its own time
limit, on a process that stays set up between tasks, and whose descendants must die with it.
"""
