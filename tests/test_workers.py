"""Running a task in several processes: order, cancelling, and a worker that dies."""

import multiprocessing
import os
import sys
import time

import pytest
from threadpoolctl import threadpool_info

from qrcore import QrError
from qrcore.progress import silent
from qrcore.threads import cores
from qrcore.workers import in_order


def identify(item, progress):
    return item, os.getpid(), "torch" in sys.modules


def resources(item, progress):
    import cv2
    import torch

    from qrcore.picture.colour import default_device

    torch.cuda.is_available = lambda: True
    pools = (pool["num_threads"] for pool in threadpool_info())
    return {cores(), torch.get_num_threads(), cv2.getNumThreads(), *pools}, default_device().type


def failed(item, error):
    return str(error)


def wait_for_ever(path, progress):
    path.touch()
    try:
        while True:
            progress(0)
            time.sleep(0.01)
    finally:
        path.unlink()


def die_once(path, progress):
    if path.name == "2" and not path.exists():
        path.touch()
        os._exit(1)
    return path


def die_on_two(item, progress):
    return os._exit(1) if item == 2 else item


def test_results_come_in_order_from_processes_that_need_no_torch():
    items, processes, has_torch = zip(*in_order(identify, range(20), 2, silent, failed), strict=True)
    assert items == tuple(range(20))
    assert os.getpid() not in processes
    assert not any(has_torch)


def test_workers_share_the_cores_and_stay_off_the_gpu(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    found = list(in_order(resources, range(2), 2, silent, failed, uses_torch=True))
    assert found == [({max(cores() // 2, 1)}, "cpu")] * 2


@pytest.mark.parametrize("error", [KeyboardInterrupt, InterruptedError])
def test_cancelling_lets_each_worker_clean_up_and_leaves_none_running(tmp_path, error):
    def cancel_once_started(done):
        if list(tmp_path.iterdir()):
            raise error

    before = multiprocessing.active_children()
    with pytest.raises(error):
        list(in_order(wait_for_ever, [tmp_path / str(index) for index in range(9)], 2, cancel_once_started, failed))
    assert not list(tmp_path.iterdir())
    assert multiprocessing.active_children() == before


def test_a_worker_that_is_killed_costs_no_item(tmp_path):
    paths = [tmp_path / str(index) for index in range(6)]
    assert list(in_order(die_once, paths, 2, silent, failed)) == paths


def test_an_item_that_always_crashes_costs_no_other():
    results = list(in_order(die_on_two, range(6), 2, silent, failed))
    assert "ended without an answer" in results.pop(2)
    assert results == [0, 1, 3, 4, 5]


def test_work_that_workers_cannot_load_is_not_blamed_on_the_items(monkeypatch):
    def added_later(item, progress):
        return item

    added_later.__qualname__ = "added_later"
    monkeypatch.setattr(sys.modules[__name__], "added_later", added_later, raising=False)
    with pytest.raises(QrError, match="cannot start"):
        list(in_order(added_later, range(6), 2, silent, failed))


def identify_or_die_once(path, progress):
    return die_once(path, progress), multiprocessing.current_process().name


def test_after_a_crash_only_the_items_that_were_handed_out_run_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("qrcore.workers.AHEAD", 4)
    paths = [tmp_path / str(index) for index in range(9)]
    found, names = zip(*in_order(identify_or_die_once, paths, 2, silent, failed), strict=True)
    assert list(found) == paths
    assert names[2] != names[-1]
