"""Engines run in processes of their own, so that a fault costs one board and nothing more.

    pool → worker ⇄ the engine's process, whose supervisor ends it and all that it has started

`pool`, `cluster`, `worker`, `concurrent` and `process` run in the harness. `supervisor`, `child`,
`handler` and `watcher` run at the other end.

Pools such as pebble and loky time whole tasks. Here one request is many boards, each with its own
time limit, on a process that stays set up between requests, and whose descendants must die with it.
"""
