"""Where a sweep's points run: on this machine, or on a Dask cluster."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..errors import InputError, require
from .execute import Run
from .kernels import ON_STOP

Worker = Callable[[Callable[[], Run]], Run]  # does a job, and waits for its result


@contextmanager
def connect(jobs: int, dask_address: str | None) -> Iterator[tuple[Worker, int]]:
    """A worker, and how many jobs to give it at once. `jobs=-1` is one for each core or thread."""
    if not dask_address:
        yield (lambda job: job()), jobs
        return

    require("dask", "distributed")
    from distributed import Client

    try:
        cluster = Client(dask_address, set_as_default=False)
    except ValueError as error:
        raise InputError(f"--dask {dask_address} is not a scheduler's address: {error}") from None

    def on_cluster(job: Callable[[], Run]) -> Run:
        future = cluster.submit(job, pure=False)
        ON_STOP.get().append(future.cancel)
        return future.result()

    with cluster:
        yield on_cluster, jobs if jobs > 0 else max(1, sum(cluster.nthreads().values()))
