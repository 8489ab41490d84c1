"""Every setting, once. The flags, variables, config keys, help and man pages all come from this table."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from nextpdf_cli.cpus import usable_cpus
from nextpdf_cli.records import EngineName, RenderSettings
from nextpdf_cli.retry import RetryPolicy
from nextpdf_cli.schemes import FORMS
from nextpdf_cli.settings import kinds
from nextpdf_cli.settings.kinds import Kind
from nextpdf_cli.signers import Signer

_JOBS_PER_WORKER = 256
_CLUSTER_WINDOW = 4096
# Groups are published one after another, so more workers need larger ones. Each costs the parent 3 ms.
_GROUP_PER_WORKER, _LEAST_GROUP, _CLUSTER_GROUP = 50, 400, 1000
# A skipped job publishes nothing, and costs a crash next to nothing.
_SKIPPED_PER_JOB = 5
_MAX_GATEWAYS = 4
_MAX_PUBLISHERS, _WORKERS_PER_PUBLISHER = 8, 2


@dataclass(frozen=True, slots=True)
class Option:
    kind: Kind
    # What `--help` calls the value. A switch has none.
    metavar: str
    group: str
    help: str
    # How `--help` words the default, where the value alone would not do.
    default_text: str = ""
    remembered: bool = True


def _option(default: Any, *facts: Any, **more: Any) -> Any:
    metadata = {"option": Option(*facts, **more)}
    if callable(default):
        return field(default_factory=default, metadata=metadata)
    return field(default=default, metadata=metadata)


def xdg_folder(variable: str, fallback: str) -> Path:
    base = os.environ.get(variable, "")
    return kinds.path(base if os.path.isabs(base) else fallback) / "nextpdf"


# fmt: off
@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    target: str | None = _option(
        None, kinds.text, "URI", "Target",
        f"Where documents go: {FORMS}.")
    storage_class: str | None = _option(
        None, kinds.text, "CLASS", "Target", "The storage class of new objects in a bucket.")
    sse: str | None = _option(
        None, kinds.text, "MODE", "Target", "Server-side encryption on S3: AES256, aws:kms or aws:kms:dsse.")
    kms_key: str | None = _option(
        None, kinds.text, "KEY", "Target", "The KMS key that encrypts new objects in a bucket.")

    run_id: str | None = _option(
        None, kinds.run_id, "ID", "Run", "Names the run. A known id continues that run.", "generated",
        remembered=False)
    expect: int | None = _option(
        None, kinds.count, "N", "Run", "Jobs that the input must hold. Fewer or more is exit 4.")
    max_dead_letters: int | None = _option(
        None, kinds.count, "N", "Run", "Stop, resumably, once this invocation has made more dead letters.")
    checkpoint_interval: int | None = _option(
        None, kinds.integer(1, 1_000_000), "N", "Run",
        "Jobs between checkpoints. One is also saved after 1 s.",
        "50 for each worker and at least 400, or 1000 on a cluster; 5 times that while jobs are skipped")
    emit_skipped: bool = _option(False, kinds.flag, "", "Run", "Write events for skipped jobs too.")
    tenant_field: str = _option(
        "tenant_id", kinds.text, "FIELD", "Run", "The metadata field that names a job's tenant.")
    document_field: str = _option(
        "document_id", kinds.text, "FIELD", "Run", "The metadata field that names a job's document.")
    no_crash_safe: bool = _option(
        False, kinds.flag, "", "Run", "Keep state in memory: no resume, dead letters or events.",
        remembered=False)

    templates: Path = _option(
        lambda: kinds.path("templates"), kinds.path, "DIR", "Rendering",
        "The only folder that a document can read from.", "./templates")
    engine: EngineName = _option(
        EngineName.REPORTLAB, kinds.engine, "NAME", "Rendering",
        "reportlab, our typesetter; weasyprint; or auto, which takes WeasyPrint for what ours refuses.")
    watermark: str | None = _option(None, kinds.text, "TEXT", "Rendering", "Text to stamp on every page.")

    workers: int | None = _option(
        None, kinds.integer(0, 1024), "N", "Workers",
        "Worker processes. 0 renders in this one, with no timeout or crash isolation.", "usable CPUs")
    window: int | None = _option(
        None, kinds.integer(1, 1_000_000), "N", "Workers",
        "Most jobs being rendered or waiting to join a group.", "256 for each worker, or 4096 on a cluster")
    job_timeout: float = _option(
        300, kinds.seconds, "SECONDS", "Workers", "Time for one attempt at a job. 0 turns it off.")
    job_memory_mb: int = _option(
        4096, kinds.memory_mb, "MB", "Workers", "Memory for one worker, on Linux. 0 turns it off.")
    max_attempts: int = _option(
        3, kinds.integer(1, 1000), "N", "Workers", "Attempts at a job that times out or kills its worker.")
    retry_base_ms: int = _option(
        100, kinds.delay_ms, "MS", "Workers", "The wait after a first failed attempt. It doubles each time.")
    retry_max_ms: int = _option(30_000, kinds.delay_ms, "MS", "Workers", "The longest wait between attempts.")
    cluster: str | None = _option(
        None, kinds.text, "ADDRESS", "Workers", "A Dask scheduler that renders instead of local workers.")
    cluster_insecure: bool = _option(
        False, kinds.flag, "", "Workers", "Allow a connection without TLS to a scheduler on another host.")

    to: str = _option(
        "-", kinds.text, "-|DIR|URL", "Delivery", "Where events go: stdout, a folder or a webhook.",
        remembered=False)
    webhook_secret_file: Path | None = _option(
        None, kinds.path, "FILE", "Delivery",
        "A file with the secret that signs requests. NEXTPDF_WEBHOOK_SECRET may hold it instead.",
        remembered=False)
    webhook_timeout: float = _option(
        15, kinds.seconds, "SECONDS", "Delivery", "Time for one whole request to a webhook.",
        remembered=False)
    webhook_attempts: int = _option(
        8, kinds.integer(1, 1000), "N", "Delivery", "Attempts at one event before the drain stops.",
        remembered=False)
    lock_timeout: float = _option(
        30, kinds.seconds, "SECONDS", "Delivery", "Time to wait for another drain that delivers nothing.",
        remembered=False)
    older_than: int | None = _option(
        None, kinds.age_s, "AGE", "Pruning", "Remove what is older than this, such as 90d or 12h.",
        remembered=False)

    state_dir: Path = _option(
        lambda: xdg_folder("XDG_STATE_HOME", "~/.local/state"), kinds.path, "DIR", "Files and output",
        "Where checkpoints, dead letters and events are kept.", "~/.local/state/nextpdf", remembered=False)
    config: Path | None = _option(
        None, kinds.path, "FILE", "Files and output", "A TOML file of settings and signers.",
        "~/.config/nextpdf/config.toml", remembered=False)
    metrics_file: Path | None = _option(
        None, kinds.path, "FILE", "Files and output", "A Prometheus textfile to keep up to date.")
    json: bool = _option(False, kinds.flag, "", "Files and output", "Print JSON.", remembered=False)
    quiet: bool = _option(
        False, kinds.flag, "", "Files and output", "Say nothing unless something went wrong.",
        remembered=False)
    # fmt: on

    # Secrets and tables have no flag.
    webhook_secret: str | None = field(default=None, repr=False)
    signers: Mapping[str, Signer] = field(default_factory=dict)
    # Whether nobody has named the state folder.
    default_state_dir: bool = False

    @property
    def worker_count(self) -> int:
        """On a cluster, of the local processes that feed it."""
        if self.cluster:
            return self.workers or min(_MAX_GATEWAYS, max(1, usable_cpus() // 2))
        return usable_cpus() if self.workers is None else self.workers

    @property
    def group_size(self) -> int:
        usual = _CLUSTER_GROUP if self.cluster else max(_LEAST_GROUP, _GROUP_PER_WORKER * self.worker_count)
        return self.checkpoint_interval or usual

    @property
    def group_size_with_skipped(self) -> int:
        return self.checkpoint_interval or _SKIPPED_PER_JOB * self.group_size

    @property
    def publisher_count(self) -> int:
        """At most. Each must load an SDK, so a few workers get several only with larger groups."""
        by_workers = _MAX_PUBLISHERS if self.cluster else -(-self.worker_count // _WORKERS_PER_PUBLISHER)
        return min(_MAX_PUBLISHERS, max(by_workers, -(-self.group_size // _LEAST_GROUP)))

    @property
    def window_size(self) -> int:
        if self.cluster:
            return self.window or _CLUSTER_WINDOW
        return self.window or _JOBS_PER_WORKER * max(1, self.worker_count)

    @property
    def retry(self) -> RetryPolicy:
        return RetryPolicy(
            max_attempts=self.max_attempts, base_ms=self.retry_base_ms, max_ms=self.retry_max_ms
        )

    @property
    def rendering(self) -> RenderSettings:
        return RenderSettings(
            templates=self.templates, engine=self.engine, watermark=self.watermark, signers=self.signers
        )

    def to_remember(self) -> dict[str, Any]:
        """As JSON values. Of signers a run keeps only the file's path, so that they can be mended."""
        values = {name: getattr(self, name) for name, option in OPTIONS.items() if option.remembered}
        values["signers_file"] = self.config if self.signers else None
        return {name: str(value) if isinstance(value, Path) else value for name, value in values.items()}


OPTIONS: dict[str, Option] = {
    each.name: each.metadata["option"] for each in fields(Settings) if each.metadata
}
