"""Targets for tests, each with a way to look inside that does not go through nextpdf."""

import contextlib
import functools
import hashlib
import os
import threading
import uuid
from unittest import mock

import boto3.session
from botocore.config import Config
from google.cloud import storage

from nextpdf_cli import commit
from nextpdf_cli.records import Upload
from nextpdf_cli.retry import RetryPolicy
from tests.commit import servers
from tests.commit.proxy import Proxy

S3_SERVERS = ["moto", "seaweedfs"]
GCS_SERVERS = ["gcs_stand_in", "fake_gcs_server"]
BUCKET_SERVERS = S3_SERVERS + GCS_SERVERS
PREFIX = "night/"
QUICK = RetryPolicy(base_ms=1, max_ms=2)


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def upload(key, data=b"%PDF one", **fields):
    return Upload(key=key, data=data, sha256=sha256(data), **fields)


def publish(store, *uploads, retry=QUICK):
    return commit.commit_group(store, uploads, retry, threading.Event())


class Place(contextlib.ExitStack):
    uri = "memory://"

    def open(self, **options):
        store = commit.open_store(commit.parse_target(self.uri), commit.StoreOptions(**options))
        self.callback(store.close)
        return store

    def prepared(self, **options):
        store = self.open(**options)
        store.prepare(QUICK)
        return store


class Folder(Place):
    def __init__(self, root):
        super().__init__()
        self.root = root
        self.uri = str(root)

    def plant(self, key, data):
        (self.root / key).parent.mkdir(parents=True, exist_ok=True)
        (self.root / key).write_bytes(data)

    def documents(self):
        files = {str(path.relative_to(self.root)): path for path in self.root.rglob("*") if path.is_file()}
        return {key: path.read_bytes() for key, path in files.items() if not key.startswith(".nextpdf/")}


class Bucket(Place):
    """A new bucket. While it is open, this process's environment leads both SDKs to it through the proxy."""

    def __init__(self, server, name=None):
        super().__init__()
        self.server_url = getattr(servers, server)()
        self.name = name or f"test-{uuid.uuid4().hex[:12]}"
        self.uri = f"{self.scheme}://{self.name}/{PREFIX}"
        # moto checks a condition and writes in two steps.
        self.proxy = self.enter_context(Proxy(self.server_url, one_at_a_time=server == "moto").running())
        self.enter_context(mock.patch.dict(os.environ, _environment(self.proxy.url), clear=True))
        self.create()

    def documents(self):
        keys = [key.removeprefix(PREFIX) for key in self.keys()]
        return {key: self.read(key) for key in keys if not key.startswith(".nextpdf/")}


class S3Bucket(Bucket):
    scheme = "s3"

    def create(self):
        self.client = _s3_client(self.server_url)
        self.client.create_bucket(Bucket=self.name)

    def plant(self, key, data, metadata=None):
        self.client.put_object(Bucket=self.name, Key=PREFIX + key, Body=data, Metadata=metadata or {})

    def read(self, key):
        return self.client.get_object(Bucket=self.name, Key=PREFIX + key)["Body"].read()

    def describe(self, key):
        found = self.client.head_object(Bucket=self.name, Key=PREFIX + key)
        return found["ContentType"], {name.lower(): value for name, value in found["Metadata"].items()}

    def keys(self):
        return self._listed("list_objects_v2", "Contents")

    def keep_versions(self):
        self.client.put_bucket_versioning(Bucket=self.name, VersioningConfiguration={"Status": "Enabled"})

    def key_of_each_version(self):
        return self._listed("list_object_versions", "Versions")

    def _listed(self, operation, field):
        pages = self.client.get_paginator(operation).paginate(Bucket=self.name)
        return [entry["Key"] for page in pages for entry in page.get(field, [])]


class GcsBucket(Bucket):
    scheme = "gs"

    def create(self):
        self.client = storage.Client(project="test", client_options={"api_endpoint": self.server_url})
        self.callback(self.client.close)
        self.client.create_bucket(self.name)
        self.bucket = self.client.bucket(self.name)

    def plant(self, key, data, metadata=None):
        blob = self.bucket.blob(PREFIX + key)
        blob.metadata = metadata
        blob.upload_from_string(data)

    def read(self, key):
        return self.bucket.blob(PREFIX + key).download_as_bytes()

    def describe(self, key):
        blob = self.bucket.get_blob(PREFIX + key)
        return blob.content_type, blob.metadata

    def keys(self):
        return [blob.name for blob in self.client.list_blobs(self.name)]


def bucket_on(server):
    return (S3Bucket if server in S3_SERVERS else GcsBucket)(server)


@functools.cache
def _s3_client(url):
    config = Config(
        request_checksum_calculation="when_required", response_checksum_validation="when_required"
    )
    return boto3.session.Session().client("s3", endpoint_url=url, config=config)


def _environment(endpoint):
    """None of the user's own cloud settings, and no way for an SDK to leave loopback."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("AWS_", "GOOGLE_", "CLOUDSDK_")) and not name.lower().endswith("_proxy")
    }
    return kept | {
        "AWS_ACCESS_KEY_ID": servers.ADMIN_KEY,
        "AWS_SECRET_ACCESS_KEY": servers.SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "BOTO_CONFIG": os.devnull,
        # With this set, Google's client is anonymous.
        "STORAGE_EMULATOR_HOST": endpoint,
        "NO_GCE_CHECK": "true",
        "DISABLE_GCS_PYTHON_CLIENT_OTEL_BUCKET_METADATA": "true",
    }
