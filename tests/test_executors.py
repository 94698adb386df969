"""Batches on an executor, and on a Dask cluster that runs on this machine."""

import logging
import os
import socket
import sys
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import dask
import pytest
from distributed import Client, LocalCluster
from ordinary import cli, cli_json, saved
from PIL import Image

import qrcore
from host.samples import URL, photo, texts
from qrcore import QrError
from qrcore.batch import Job, remote, run
from qrcore.picture.svg import DEFAULT_FONT
from qrcore.workers import AHEAD


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(photo(), Path("a.png"))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its workers have another working folder, so they cannot open the tests' relative paths."""
    local = "127.0.0.1"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("workers"))
        started = LocalCluster(n_workers=2, threads_per_worker=1, host=local, dashboard_address=f"{local}:0")
    with started:
        yield started


def make_or_die(marker, job, progress):
    """The worker that first gets row 3 dies."""
    if job.row == 3 and not Path(marker).exists():
        Path(marker).touch()
        os._exit(1)
    return qrcore.make(job.picture, job.text)


def refuse(job, progress):
    raise QrError(f"{str(job.picture)!r} is not for {job.text}.")


class Unreliable(Executor):
    """Runs each call at once, but loses those with the given numbers."""

    def __init__(self, *lost):
        self.lost, self.calls = lost, 0

    def submit(self, call):
        future = Future()
        future.set_exception(RuntimeError("lost")) if self.calls in self.lost else future.set_result(call())
        self.calls += 1
        return future


def test_the_command_sends_a_cluster_every_file_that_it_needs(cluster):
    saved(Image.new("L", (8, 8)), Path("mask.png"))
    Path("own.ttf").write_bytes(DEFAULT_FONT.read_bytes())
    Path("jobs.csv").write_text(f"picture,text,caption\na.png,{URL},One\ngone.png,x,\na.png,last,\n")
    command = ("make", "--csv", "jobs.csv", "-o", "out", "--keep", "mask.png", "--font", "own.ttf")
    status, reply = cli_json(*command, "--scheduler", cluster.scheduler_address)
    first, gone, last = reply["results"]
    assert (status, gone["error"]) == (2, "'gone.png' does not exist. Check the path.")
    assert [texts(Image.open(row["output"])) for row in (first, last)] == [[URL], ["last"]]
    assert cli_json(*command, "--resume")[1]["resumed"] == 2
    with Client(cluster, set_as_default=False) as client:
        assert list(client.run(os.listdir).values()) == [[], []]


def test_a_worker_that_dies_midway_loses_doubles_and_swaps_no_row(cluster, tmp_path):
    jobs = [Job(Path("a.png"), f"{URL}/{row}", row=row) for row in range(1, 7)]
    with Client(cluster, set_as_default=False) as client:
        outcomes = run(jobs, partial(make_or_die, str(tmp_path / "died")), folder="out", executor=client.get_executor())
    assert Path("died").exists()
    assert [(one.ok, one.job.row, one.facts["text"]) for one in outcomes] == [(True, job.row, job.text) for job in jobs]
    found = {path.name: texts(Image.open(path)) for path in Path("out").glob("[!.]*")}
    assert found == {f"a-qr-{job.row}.png": [job.text] for job in jobs}


def test_a_lost_schedulers_tracebacks_are_not_logged(cluster, caplog, monkeypatch):
    log = logging.getLogger("distributed.client")
    monkeypatch.setattr(log, "handlers", [caplog.handler])
    monkeypatch.setattr(log, "propagate", False)
    with remote.cluster(cluster.scheduler_address):
        log.error("lost", exc_info=ConnectionRefusedError())
        log.warning("plain")
    log.error("later", exc_info=ConnectionRefusedError())
    assert [record.message for record in caplog.records if record.name == log.name] == ["plain", "later"]


def test_an_executors_files_are_named_when_they_are_left_over():
    jobs = [Job(Path("a.png"), URL, row=row) for row in (2, 3)]
    run(jobs, lambda job, _: qrcore.make(job.picture, job.text), folder="out", executor=Unreliable())
    assert list(run(jobs[:1], refuse, folder="out").leftovers) == [Path("out/a-qr-2.png"), Path("out/a-qr-3.png")]


def test_an_executor_spares_other_files_names_the_real_ones_and_is_left_running():
    Path("notes.png").write_text("notes")
    with ThreadPoolExecutor(2) as executor:
        refused, spared = run([Job(Path("a.png"), "x"), Job(None, "y", Path("notes.png"))], refuse, executor=executor)
        assert executor.submit(int).result() == 0
    assert str(refused.error) == "'a.png' is not for x."
    assert "--overwrite" in str(spared.error)


def test_a_lost_job_is_tried_once_more_and_then_fails_alone():
    outcomes = run([Job(Path("a.png"), text) for text in "xyz"], refuse, executor=Unreliable(1, 2, 5))
    again, lost, other = (str(one.error) for one in outcomes)
    assert (again, other) == ("'a.png' is not for x.", "'a.png' is not for z.")
    assert "in two tries" in lost


def test_only_so_many_jobs_are_sent_ahead():
    def cancel_after_the_first(done):
        if done:
            raise InterruptedError

    executor = Unreliable()
    with pytest.raises(InterruptedError):
        run([Job(None, "x")] * 2 * AHEAD, refuse, executor=executor, progress=cancel_after_the_first)
    assert executor.calls <= AHEAD + 2


def test_an_executor_that_cannot_do_the_work_is_refused_once():
    (stopped := ThreadPoolExecutor()).shutdown()
    for executor, cause in ((Unreliable(0), "cannot load the work"), (stopped, "takes no more work")):
        with pytest.raises(QrError, match=cause):
            run([Job(Path("a.png"), "x")] * 2, refuse, executor=executor)
    with pytest.raises(QrError, match="its own workers"):
        run([Job(Path("a.png"), "x")], refuse, executor=Unreliable(), workers=2)


@pytest.mark.parametrize("cancels", [True, False])
def test_a_lost_scheduler_stops_the_run(cancels, monkeypatch):
    class Disconnected(Unreliable):
        """It takes one call and never answers it."""

        def submit(self, call):
            if self.calls:
                raise RuntimeError("closed")
            self.calls, future = 1, Future()
            if cancels:
                future.cancel()
            return future

    monkeypatch.setattr("qrcore.batch.remote._PROBE_SECONDS", 0.1)
    with pytest.raises(QrError, match="--resume"):
        run([Job(Path("a.png"), "x")] * 2, refuse, executor=Disconnected())


def test_a_scheduler_that_cannot_be_used_is_refused(monkeypatch):
    command = ("make", "a.png", URL, "-o", "out/", "--scheduler")
    with socket.socket() as unanswered, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        unanswered.bind(("127.0.0.1", 0))
        address = "tcp://{}:{}".format(*unanswered.getsockname())
        assert "No Dask scheduler answers" in cli(*command, address).err
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "pip install distributed" in cli(*command, address).err
        assert "host and port" in cli(*command, "").err
