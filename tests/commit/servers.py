"""S3 and GCS servers on loopback. Each starts when first asked for, and serves until the process ends.

moto and the stand-in run anywhere. `.ci/install-servers` installs the other two.
"""

import atexit
import contextlib
import functools
import http.client
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.commit.gcs_stand_in import GcsStandIn
from tests.needs import need_program

ADMIN_KEY = "dummy-admin"
# On SeaweedFS, this account may only put and get objects under the prefix `night/` of one bucket.
LIMITED_KEY = "dummy-limited"
LIMITED_BUCKET = "limited"
SECRET = "dummy-secret-marker"

_START_TIMEOUT_S = 120
_running = contextlib.ExitStack()
atexit.register(_running.close)


@functools.cache
def moto():
    (port,) = _free_ports(1)
    return _start([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)], port)


@functools.cache
def gcs_stand_in():
    return _running.enter_context(GcsStandIn().running()).url


@functools.cache
def fake_gcs_server():
    return _start_fake_gcs("-backend", "memory")


@functools.cache
def fake_gcs_server_on_disk():
    """For large buckets. In memory, it looks through the whole bucket at each upload."""
    folder = _running.enter_context(tempfile.TemporaryDirectory(prefix="gcs-"))
    return _start_fake_gcs("-backend", "filesystem", "-filesystem-root", folder)


def _start_fake_gcs(*storage_flags):
    program = need_program("fake-gcs-server")
    (port,) = _free_ports(1)
    host = f"127.0.0.1:{port}"
    flags = f"-scheme http -host 127.0.0.1 -port {port} -log-level error -public-host {host}"
    return _start([program, *flags.split(), "-external-url", f"http://{host}", *storage_flags], port)


@functools.cache
def seaweedfs():
    program = need_program("weed")
    folder = Path(_running.enter_context(tempfile.TemporaryDirectory(prefix="weed-")))
    (folder / "s3.json").write_text(json.dumps({"identities": _seaweedfs_accounts()}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip(names, _free_ports(len(names)), strict=True))
    usage = subprocess.run([program, "server", "-h"], capture_output=True, text=True)
    unwanted = [name for name in ("s3.port.iceberg", "s3.port.lance") if name in usage.stdout + usage.stderr]
    flags = {
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 64,
        # Each bucket takes several volumes, and each test a bucket.
        "volume.max": 2000,
        "volume.minFreeSpace": "10MiB",
        "s3": "true",
        "s3.config": folder / "s3.json",
        "filer.localSocket": folder / "filer.sock",
        "s3.localSocket": folder / "s3.sock",
        **ports,
        **dict.fromkeys(unwanted, 0),
    }
    return _start(
        [program, "server", *(f"-{name}={value}" for name, value in flags.items())], ports["s3.port"]
    )


def _seaweedfs_accounts():
    rights = {
        ADMIN_KEY: ["Admin", "Read", "List", "Write"],
        LIMITED_KEY: [f"{action}:{LIMITED_BUCKET}/night/*" for action in ("Read", "Write")],
    }
    return [
        {"name": key, "credentials": [{"accessKey": key, "secretKey": SECRET}], "actions": actions}
        for key, actions in rights.items()
    ]


def _free_ports(count):
    with contextlib.ExitStack() as held:
        servers = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


def _start(command, port):
    folder = _running.enter_context(tempfile.TemporaryDirectory(prefix="server-"))
    log = Path(folder, "log")
    environment = {"PATH": os.environ["PATH"], "HOME": folder, "AWS_EC2_METADATA_DISABLED": "true"}
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, cwd=folder, env=environment)
    _running.callback(process.wait)
    _running.callback(process.kill)
    deadline = time.monotonic() + _START_TIMEOUT_S
    while not _answers(port):
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-4000:]}")
        time.sleep(0.05)
    return f"http://127.0.0.1:{port}"


def _answers(port):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
        try:
            connection.request("GET", "/")
            connection.getresponse().read()
        except (OSError, http.client.HTTPException):
            return False
    return True
