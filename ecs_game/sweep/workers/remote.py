"""What runs inside a Dask worker.

It hands each run to a process of the sweep's own. So two sweeps never share a module, a crash
spares the Dask worker, and a worker's threads do not queue for one interpreter.
"""

import pickle
import threading
import time
from dataclasses import dataclass

from ecs_game import InputError
from ecs_game.sweep.workers.processes import Crew

_IDLE_SECONDS = 20.0


@dataclass
class _Lease:
    crew: Crew
    players: int = 0
    last_used: float = 0.0


_lock = threading.Lock()
_leases: dict[str, _Lease] = {}


def play(token: str, job: bytes, task: bytes) -> bytes | str:
    """The pickled Report, or why this worker cannot play the sweep."""
    with _lock:
        if token not in _leases:
            _leases[token] = _Lease(Crew(pickle.loads(job)))
            threading.Thread(target=_release_when_idle, args=(token,), daemon=True).start()
        lease = _leases[token]
        lease.players += 1
    try:
        return pickle.dumps(lease.crew.play(pickle.loads(task)))
    except InputError as error:
        return str(error)
    finally:
        with _lock:
            lease.players -= 1
            lease.last_used = time.monotonic()


def release(token: str) -> None:
    with _lock:
        lease = _leases.pop(token, None)
    if lease:
        lease.crew.close()


def _release_when_idle(token: str) -> None:
    """A command that was killed cannot say that it has finished."""
    while True:
        time.sleep(_IDLE_SECONDS / 4)
        with _lock:
            if not (lease := _leases.get(token)):
                return
            if not lease.players and time.monotonic() - lease.last_used > _IDLE_SECONDS:
                del _leases[token]
                break
    lease.crew.close()
