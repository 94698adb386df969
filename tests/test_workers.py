"""Running a task in several processes: order, cancelling, and a worker that dies."""

import multiprocessing
import os
import time

import pytest

from qrcore.progress import silent
from qrcore.workers import in_order


def identify(item, progress):
    return item, os.getpid(), os.environ.get("OMP_NUM_THREADS")


def wait_for_ever(path, progress):
    path.touch()
    try:
        while True:
            progress(0)
            time.sleep(0.01)
    finally:
        path.unlink()


def die_in_a_worker(item, progress):
    if item == 2 and multiprocessing.parent_process():
        os._exit(1)
    return item


def test_results_come_in_order_from_processes_that_share_the_cores():
    items, processes, threads = zip(*in_order(identify, range(20), 2, silent), strict=True)
    assert items == tuple(range(20))
    assert os.getpid() not in processes
    assert all(1 <= int(count) <= max(os.cpu_count() // 2, 1) for count in threads)


@pytest.mark.parametrize("error", [KeyboardInterrupt, InterruptedError])
def test_cancelling_lets_each_worker_clean_up_and_leaves_none_running(tmp_path, error):
    def cancel_once_started(done):
        if list(tmp_path.iterdir()):
            raise error

    before = multiprocessing.active_children()
    with pytest.raises(error):
        list(in_order(wait_for_ever, [tmp_path / str(index) for index in range(9)], 2, cancel_once_started))
    assert not list(tmp_path.iterdir())
    assert multiprocessing.active_children() == before


def test_a_worker_that_is_killed_costs_no_item():
    assert list(in_order(die_in_a_worker, range(6), 2, silent)) == list(range(6))
