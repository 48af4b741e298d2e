"""The entry point of a worker process: fork the engine's process, and see to its end.

An engine stuck in foreign code notices nothing, so a separate process watches for it. Its standard
input is a pipe from the harness, which closes however that ends, `kill -9` included. The supervisor
then kills every descendant. On standard output it says why the engine's process ended.
"""

import ctypes
import os
import select
import signal
import sys
from contextlib import suppress

from harness.model.limits import over_memory

_POLL = 0.02  # seconds between looks at the memory in use
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def main(channel: int, memory_limit: int) -> None:
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)  # orphans come to us, so that none can slip away
    # This interpreter is fresh and has loaded no engine, so it is safe to fork.
    child = os.fork()
    if child == 0:
        _become_engine(channel)
    os.close(channel)
    try:
        ending = _watch(child, memory_limit)
    finally:
        _kill_descendants()
    with suppress(BrokenPipeError):
        os.write(1, ending.encode())
    os.killpg(0, signal.SIGKILL)  # without a subreaper, orphans are found only by their group


def _become_engine(channel: int) -> None:
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # standard output is kept for the supervisor's last word
    os.set_inheritable(channel, False)
    try:
        from harness.execution.workers.child import Server

        Server(channel).run()
    finally:
        os._exit(0)  # exit handlers of embedded runtimes can hang or crash


def _watch(child: int, memory_limit: int) -> str:
    signals, wake_up = os.pipe()
    os.set_blocking(wake_up, False)
    signal.set_wakeup_fd(wake_up)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    ready: list[int] = []
    while 0 not in ready:
        if ready:
            os.read(signals, 4096)
        ended, status = os.waitpid(child, os.WNOHANG)
        if ended:
            code = os.waitstatus_to_exitcode(status)
            if code >= 0:
                return f"the engine's process exited with status {code}"
            return f"the engine's process got signal {-code} ({signal.strsignal(-code)})"
        if memory_limit and _resident_bytes() > memory_limit << 20:
            return over_memory(memory_limit)
        ready = select.select([0, signals], [], [], _POLL if memory_limit else None)[0]
    return "the engine's process was stopped"


def _resident_bytes() -> int:
    import psutil

    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def _kill_descendants() -> None:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return  # as is usual, and importing psutil takes as long as a small engine's whole life
    import psutil

    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        with suppress(ChildProcessError):
            os.wait()


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
