import json
import os
import shutil
import socket
from contextlib import closing
from unittest import mock

import psutil
import pytest
from PIL import Image

import nextpdf_cli
from nextpdf_cli.errors import Code, Stop, UsageError
from nextpdf_cli.records import Document, RenderSettings
from nextpdf_cli.signers import Signer
from nextpdf_cli.workers.backlog import Order
from nextpdf_cli.workers.cluster import Cluster
from nextpdf_cli.workers.cluster.address import secured
from nextpdf_cli.workers.protocol import Task
from nextpdf_cli.workers.rendering import TaskRenderer
from tests.command import WORKLOAD_TEMPLATES as TEMPLATES
from tests.command import jobs, wait_until
from tests.processes import endless_job, has_ended
from tests.render.finish import pki
from tests.workers.dask_cluster import dask_cluster
from tests.workers.sources import files_for
from tests.workloads.make_spool import manifests

SETTINGS = RenderSettings(templates=TEMPLATES)
IMPATIENT = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1s"}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with dask_cluster(tmp_path_factory.mktemp("dask")) as cluster:
        cluster.workers = cluster.add_workers(threads=2)
        yield cluster


@pytest.fixture
def cluster(tmp_path):
    with dask_cluster(tmp_path / "dask") as cluster:
        yield cluster


@pytest.fixture
def templates(tmp_path):
    return shutil.copytree(TEMPLATES, tmp_path / "templates")


def workers_on(address, settings=SETTINGS, timeout_s=60, **options):
    return closing(
        Cluster(settings, files_for(settings, remote=True), address=address, timeout_s=timeout_s, **options)
    )


def task(offset=1, **fields):
    manifest = {"job_id": offset, "output": f"{offset}.pdf", **(fields or {"input": {"inline": "<p>Hello"}})}
    return Task(offset, json.dumps(manifest).encode())


def endless(offset):
    return task(offset, **endless_job("slow"))


def invoices(count):
    return [Task(at, json.dumps(job).encode()) for at, job in enumerate(manifests("invoice", count), 1)]


def outcomes(workers, *tasks):
    for each in tasks:
        workers.submit(each)
    results = []
    wait_until(lambda: results.extend(workers.collect(1)) or not workers.unanswered)
    assert len({result.offset for result in results}) == len(results)
    return [result.outcome for result in sorted(results, key=lambda result: result.offset)]


def assert_same_as_local(workers, settings, *tasks):
    renderer = TaskRenderer(settings, files_for(settings))
    remote = [outcome.data for outcome in outcomes(workers, *tasks)]
    assert remote == [renderer.perform([Order(each)])[0].outcome.data for each in tasks]


def assert_stops(address, reason, dask_settings):
    with (
        mock.patch.dict(os.environ, dask_settings),
        workers_on(address) as workers,
        pytest.raises(Stop, match=reason),
    ):
        outcomes(workers, task())


def busy_renderer(worker, workers):
    """The worker's child, once it has spent more than starting takes."""

    def find():
        workers.collect(0.05)
        return next(
            (each for each in psutil.Process(worker.pid).children() if each.cpu_times().user > 1.5), None
        )

    return wait_until(find)


def test_files_travel_as_jobs_need_them_and_touch_no_disk(shared, templates):
    settings = RenderSettings(templates=templates, watermark="COPY")
    with workers_on(shared.address, settings) as workers:
        assert_same_as_local(workers, settings, *invoices(6))
        (templates / "late").mkdir()
        for text, size in (("one", 9), ("two", 20)):
            Image.new("RGB", (size, size)).save(templates / "late/photo.png")
            (templates / "late/page.html").write_text(f"<p>{text}<img src='photo.png'>")
            assert_same_as_local(workers, settings, task(input={"uri": "late/page.html"}))
        assert shared.copies() == []
    wait_until(lambda: not psutil.Process(shared.workers[0].pid).children())


def test_a_missing_templates_folder_stops_only_jobs_that_need_it(shared, tmp_path):
    with workers_on(shared.address, RenderSettings(templates=tmp_path / "absent")) as workers:
        plain, templated = outcomes(workers, task(1), task(2, template="a.html"))
    assert isinstance(plain, Document)
    assert isinstance(templated, Stop)
    assert str(tmp_path / "absent") in str(templated)


def test_keys_never_travel_so_workers_sign_with_their_own(shared, templates, monkeypatch):
    key_file = pki.Authority().write_pkcs12(templates / "billing.bin", pki.ec_key())
    shutil.copy(key_file, templates / "backup.P12")
    for name in ("phrase.txt", ".env"):
        (templates / name).write_text(pki.PASSPHRASE)
    (templates / "alias.txt").symlink_to("phrase.txt")
    monkeypatch.setenv("ONLY_HERE", pki.PASSPHRASE)
    signers = {
        "there": Signer(key_file=key_file, passphrase_file=templates / "phrase.txt"),
        "here": Signer(key_file=key_file, passphrase_env="ONLY_HERE"),
    }
    tasks = [
        task(at, input={"inline": "<p>a"}, signature={"level": "b-b", "signer": name})
        for at, name in enumerate(signers, 1)
    ]
    for at, name in enumerate(("billing.bin", "backup.P12", "phrase.txt", "alias.txt", ".env"), 10):
        tasks.append(task(at, input={"inline": "<p>a"}, attachments=[{"name": "a", "uri": name}]))
        tasks.append(task(at + 10, input={"inline": f"{{% include '{name}' %}}"}, variables={}))
    with workers_on(shared.address, RenderSettings(templates=templates, signers=signers)) as workers:
        signed, stopped, *reading = outcomes(workers, *tasks)

    assert ["is not in the templates folder" in each.detail for each in reading] == [True] * 10
    assert b"ETSI.CAdES.detached" in signed.data
    assert isinstance(stopped, Stop)
    assert "On the Dask worker tcp://127.0.0.1" in str(stopped)


def test_a_crash_costs_one_job(shared):
    (worker,) = shared.workers
    wait_until(lambda: not psutil.Process(worker.pid).children())
    with workers_on(shared.address) as workers:
        workers.submit(endless(1))
        busy_renderer(worker, workers).kill()
        crashed, after = outcomes(workers, task(2))
    assert crashed.code is Code.ENGINE_CRASH
    assert isinstance(after, Document)


@pytest.mark.long
def test_a_job_that_outlives_three_workers_is_charged_alone(cluster):
    with workers_on(cluster.address) as workers:
        workers.submit(endless(1))
        workers.collect(0)
        for _ in range(3):
            (worker,) = cluster.add_workers()
            wait_until(psutil.Process(worker.pid).children)
            worker.kill()
        cluster.add_workers()
        blamed, other = outcomes(workers, task(2))
    assert blamed.code is Code.ENGINE_CRASH
    assert isinstance(other, Document)


def test_a_worker_with_other_versions_is_refused_and_gets_nothing(cluster, tmp_path):
    (tmp_path / "old/reportlab-0.1.dist-info").mkdir(parents=True)
    (tmp_path / "old/reportlab-0.1.dist-info/METADATA").write_text("Name: reportlab\nVersion: 0.1\n")
    (worker,) = cluster.add_workers(PYTHONPATH=str(tmp_path / "old"))

    with workers_on(cluster.address) as workers, pytest.raises(Stop, match=r"has reportlab 0\.1 \(here 5"):
        outcomes(workers, task())
    assert not psutil.Process(worker.pid).children()


def test_a_worker_with_edited_code_of_the_same_version_is_refused(cluster, tmp_path):
    copy = shutil.copytree(nextpdf_cli.__path__[0], tmp_path / "edited/nextpdf_cli")
    (copy / "render/default.css").write_text("p { color: red }")
    cluster.add_workers(PYTHONPATH=str(copy.parent))

    assert_stops(cluster.address, "has rendering code", {})


def test_a_worker_without_nextpdf_is_refused(cluster, tmp_path):
    (tmp_path / "nextpdf_cli.py").write_text("raise ModuleNotFoundError('no nextpdf_cli')")
    cluster.add_workers(PYTHONPATH=str(tmp_path))

    assert_stops(cluster.address, "cannot run nextpdf", {})


@pytest.mark.long
def test_no_workers_or_no_scheduler_stops_the_run(cluster):
    assert_stops(cluster.address, "has had no worker", IMPATIENT)
    cluster.scheduler.kill()
    cluster.scheduler.wait()
    assert_stops(cluster.address, "Cannot connect", IMPATIENT)


@pytest.mark.parametrize("address", ["tcp://192.0.2.1:8786", "dask.invalid", "tcp://127.0.0.1.invalid:1"])
def test_a_plain_address_off_loopback_is_refused_before_any_lookup(address, monkeypatch):
    reached = []

    def forbid(*arguments, **_):
        reached.append(arguments)
        raise OSError

    monkeypatch.setattr(socket, "getaddrinfo", forbid)
    monkeypatch.setattr(socket.socket, "connect", forbid)

    with pytest.raises(UsageError, match=r"unencrypted.*--cluster-insecure"):
        secured(address, allow_plain=False)
    assert not reached


@pytest.mark.parametrize("address", ["", "ws://127.0.0.1:1", "tcp://127.0.0.1:x", "tcp://a@127.0.0.1:1"])
def test_other_addresses_are_wrong_usage(address):
    with pytest.raises(UsageError, match="must look like"):
        secured(address, allow_plain=True)


def test_a_refused_address_is_exit_2_before_anything_is_written(nextpdf, shared):
    # 127.1 is loopback to the system, but not by its text, which is all that we judge.
    address = shared.address.replace("127.0.0.1", "127.1")
    refused = nextpdf("run", nextpdf.spool(jobs(1)), "--target", "out", "--cluster", address, code=2)
    assert "unencrypted" in refused.stderr
    assert not nextpdf.out.exists()


def test_a_plain_worker_off_loopback_is_refused_unless_asked_for(cluster, tmp_path, monkeypatch):
    (worker,) = cluster.add_workers()
    # Tests stay on loopback, so this worker only counts as being elsewhere.
    (tmp_path / "sitecustomize.py").write_text(
        "from nextpdf_cli.workers.cluster import dispatcher\ndispatcher.is_private = lambda address: False"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with workers_on(cluster.address) as workers, pytest.raises(Stop, match=r"Dask worker .* unencrypted"):
        outcomes(workers, task())
    assert not psutil.Process(worker.pid).children()

    with workers_on(cluster.address.replace("127.0.0.1", "127.1"), allow_plain=True) as workers:
        assert_same_as_local(workers, SETTINGS, task())


def tls_settings(authority, folder):
    folder.mkdir()
    key_file, cert_file = authority.write_pem(folder, "dask")
    files = {"CA_FILE": cert_file, "CLIENT__CERT": cert_file, "CLIENT__KEY": key_file}
    options = (
        "--protocol",
        "tls",
        "--tls-ca-file",
        cert_file,
        "--tls-cert",
        cert_file,
        "--tls-key",
        key_file,
    )
    return {f"DASK_DISTRIBUTED__COMM__TLS__{name}": str(path) for name, path in files.items()}, options


@pytest.mark.long
def test_tls_follows_dasks_own_settings(tmp_path):
    ours, options = tls_settings(pki.Authority(), tmp_path / "ours")
    strangers, _ = tls_settings(pki.Authority(), tmp_path / "strangers")
    with dask_cluster(tmp_path / "dask", *options) as cluster:
        cluster.add_workers()
        assert cluster.address.startswith("tls://")

        with mock.patch.dict(os.environ, ours), workers_on(cluster.address) as workers:
            assert_same_as_local(workers, SETTINGS, *invoices(3))
        with pytest.raises(UsageError, match=r"distributed\.comm\.tls\.ca-file"), workers_on(cluster.address):
            pass
        assert_stops(cluster.address, "Cannot connect", strangers | IMPATIENT)


@pytest.mark.long
def test_a_run_that_loses_a_worker_equals_a_local_one(nextpdf, cluster):
    count = 600
    # A small window keeps both workers busy for many turns, and small groups show the first PDF early.
    nextpdf.env |= {"NEXTPDF_WINDOW": "100", "NEXTPDF_CHECKPOINT_INTERVAL": "10"}
    doomed, _ = cluster.add_workers(2)
    spool = nextpdf.workload("invoice", count)
    run = nextpdf.start(
        "run", spool, "--target", "out", "--run-id", "r", "--cluster", cluster.address, "--quiet"
    )

    wait_until(lambda: nextpdf.pdfs() or run.poll() is not None)
    wait_until(psutil.Process(doomed.pid).children)
    doomed.kill()
    assert len(nextpdf.pdfs()) < count

    assert (*run.communicate(), run.returncode) == ("", "", 0)
    events = [(event["source_offset"], event["status"], event["attempts"]) for event in nextpdf.events()]
    assert events == [(offset, "committed", 1) for offset in range(1, count + 1)]
    nextpdf("run", spool, "--target", "local")
    assert nextpdf.pdfs() == nextpdf.pdfs(nextpdf.folder / "local")
    for name in nextpdf.pdfs():
        assert (nextpdf.out / name).read_bytes() == (nextpdf.folder / "local" / name).read_bytes()


def test_a_killed_run_frees_the_cluster(nextpdf, shared):
    children = psutil.Process(shared.workers[0].pid).children
    wait_until(lambda: not children())
    run = nextpdf.start(
        "run", nextpdf.spool([endless_job("a")]), "--target", "out", "--cluster", shared.address
    )
    wait_until(children)
    gateways = psutil.Process(run.pid).children()
    run.kill()
    wait_until(lambda: not children() and all(map(has_ended, gateways)))


def test_a_gateway_that_dies_stops_the_run_and_blames_no_job(nextpdf, shared):
    run = nextpdf.start(
        "run", nextpdf.spool([endless_job("a")]), "--target", "out", "--cluster", shared.address
    )
    wait_until(psutil.Process(shared.workers[0].pid).children)
    psutil.Process(run.pid).children()[0].kill()
    assert "talks to the Dask cluster" in run.communicate()[1]
    assert (run.returncode, nextpdf.dead_letters()) == (4, [])


@pytest.mark.long
def test_a_lost_scheduler_is_exit_4_and_the_run_resumes(nextpdf, cluster):
    cluster.add_workers()
    # In groups of the default size, the first PDF may appear only when all are rendered.
    nextpdf.env |= {"NEXTPDF_WINDOW": "20", "NEXTPDF_CHECKPOINT_INTERVAL": "10"}
    spool = nextpdf.workload("invoice", 1000)
    run = nextpdf.start("run", spool, "--target", "out", "--run-id", "r", "--cluster", cluster.address)

    wait_until(lambda: nextpdf.pdfs() or run.poll() is not None)
    cluster.scheduler.kill()

    _, stderr = run.communicate()
    assert run.returncode == 4
    assert "Dask scheduler" in stderr
    assert "Traceback" not in stderr
    nextpdf("resume", "r", "--cluster", "")
    assert [event["status"] for event in nextpdf.events()] == ["committed"] * 1000
