"""Engines run in processes of their own, so that a fault costs one board and nothing more.

In the harness, a `pool` hands each request to a `worker`, which starts a `process` and replaces it
after a fault. At the other end, a `supervisor` forks the `child`, and ends it with all that it has
started. There a `handler` holds the engine, and a `watcher` sees which files it uses.

Pools such as pebble and loky time whole tasks. Here one request is many boards, each with its own
time limit, on a process that stays set up between requests, and whose descendants must die with it.
"""
