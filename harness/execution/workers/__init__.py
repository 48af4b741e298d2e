"""Engines run in processes of their own, so that a fault costs one board and nothing more.

    pool → crew → Worker → EngineProcess ⇄ channel ⇄ child → Host → the engine
                                   the keeper stands over the child, and ends it and its own

Pools such as pebble and loky time whole tasks. Here one request is many boards, each with its own
time limit, on a process that stays set up between requests, and whose descendants must die with it.
"""
