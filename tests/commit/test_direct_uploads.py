"""An upload that goes round the SDK must say to the server what the SDK's own would."""

import datetime
import ipaddress
import json
import os
import re
import select
import socket
import ssl
from urllib.parse import parse_qs, urlsplit

import google.auth.credentials
import pytest
from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.serialization import Encoding

from nextpdf_cli.commit import gcs, gcs_direct, s3_direct
from nextpdf_cli.errors import Stop
from nextpdf_cli.records import Published
from tests.commit import loopback, places
from tests.commit.places import publish, upload
from tests.commit.proxy import RESET, Error, Proxy, in_turn
from tests.render.finish import pki

KEY = "Größe/a+b &c=%41#?~.pdf"
OPTIONS = {"storage_class": "standard_ia", "kms_key": "alias/k"}
# These differ for each request, or say only who is asking.
INCIDENTAL = {
    "user-agent",
    "x-amz-date",
    "x-amz-meta-nextpdf-write-id",
    "amz-sdk-invocation-id",
    "amz-sdk-request",
}


def on(*names):
    return pytest.mark.parametrize("bucket", names, indirect=True)


def both_requests(bucket, module, monkeypatch):
    """The same upload, made directly and by the SDK."""
    store, sent = bucket.prepared(**OPTIONS), []
    real = module.DirectUploads.put
    for put in (lambda *given: sent.append(real(*given)) or True, lambda *_: False):
        monkeypatch.setattr(module.DirectUploads, "put", put)
        store.put(upload(KEY))
    assert sent == [True]
    return bucket.proxy.requests[-2:]


@on("moto")
def test_s3_gets_the_same_request(bucket, monkeypatch):
    def said(request):
        headers = {name.lower(): value for name, value in request.headers.items()}
        headers["authorization"] = headers["authorization"].partition(", Signature")[0]
        return request.path, request.body, {name: headers[name] for name in headers.keys() - INCIDENTAL}

    os.environ["AWS_SESSION_TOKEN"] = "dummy-token"
    direct, own = map(said, both_requests(bucket, s3_direct, monkeypatch))
    assert direct == own
    assert direct[2]["x-amz-security-token"] == "dummy-token"


@on("moto")
@pytest.mark.parametrize("token", ["", "dummy/token+="])
def test_the_signature_is_botocores(bucket, token):
    os.environ["AWS_SESSION_TOKEN"] = token
    bucket.prepared(**OPTIONS).put(upload(KEY))
    sent = bucket.proxy.requests[-1]
    region, names, signature = re.search(
        r"/\d{8}/(.+?)/s3/.*SignedHeaders=(.+), Signature=(.+)", sent.headers["Authorization"]
    ).groups()
    again = AWSRequest("PUT", bucket.proxy.url + sent.path, {n: sent.headers[n] for n in names.split(";")})
    again.context["timestamp"] = sent.headers["x-amz-date"]
    keys = Credentials(os.environ["AWS_ACCESS_KEY_ID"], os.environ["AWS_SECRET_ACCESS_KEY"])
    signer = S3SigV4Auth(keys, "s3", region)
    assert signature == signer.signature(signer.string_to_sign(again, signer.canonical_request(again)), again)
    assert "amz-sdk-request" not in sent.headers


@on("gcs_stand_in")
def test_gcs_gets_the_same_request(bucket, monkeypatch):
    def said(request):
        address, resource = urlsplit(request.path), request.gcs_resource
        del resource["metadata"]["nextpdf-write-id"]
        return address.path, parse_qs(address.query), resource

    direct, own = map(said, both_requests(bucket, gcs_direct, monkeypatch))
    assert direct == own


@on("moto")
def test_renewed_aws_credentials_are_used(bucket, tmp_path):
    def issue(key):
        # They are about to expire, so they are asked for each time.
        soon = datetime.datetime.now(datetime.UTC) + datetime.timedelta(minutes=5)
        keys = {"Version": 1, "AccessKeyId": key, "SecretAccessKey": "dummy", "Expiration": soon.isoformat()}
        (tmp_path / "keys.json").write_text(json.dumps(keys))

    del os.environ["AWS_ACCESS_KEY_ID"], os.environ["AWS_SECRET_ACCESS_KEY"]
    (tmp_path / "config").write_text(f"[default]\ncredential_process = cat {tmp_path}/keys.json\n")
    os.environ["AWS_CONFIG_FILE"] = str(tmp_path / "config")
    issue("first")
    store = bucket.prepared()
    issue("second")
    publish(store, upload("a.pdf"))
    assert "Credential=second/" in bucket.proxy.requests[-1].headers["Authorization"]


@on("moto")
def test_a_redirect_after_the_probe_is_left_to_boto3(bucket):
    store = bucket.prepared()
    moved = Error(301, "PermanentRedirect", headers=(("x-amz-bucket-region", "eu-west-1"),))
    bucket.proxy.rule = lambda request: None if "/eu-west-1/" in request.headers["Authorization"] else moved
    assert isinstance(publish(store, upload("a.pdf"))[0], Published)
    bucket.proxy.requests.clear()
    publish(store, upload("b.pdf"))
    assert [request.status for request in bucket.proxy.requests] == [200]


@on("moto")
def test_s3_goes_through_the_environments_proxy(bucket):
    os.environ.update(AWS_ENDPOINT_URL=bucket.server_url, http_proxy=bucket.proxy.url)
    publish(bucket.prepared(), upload("a.pdf"))
    assert bucket.proxy.writes_by_key()[places.PREFIX + "a.pdf"] == 1


@on("moto", "gcs_stand_in")
def test_answers_that_only_the_sdk_understands_are_left_to_it(bucket, monkeypatch):
    def with_a_folded_header(handler):
        handler.flush_headers()
        handler.wfile.write(b"X-Note: one\r\n two\r\n\r\n")

    store = bucket.prepared()
    monkeypatch.setattr(bucket.proxy.RequestHandlerClass, "end_headers", with_a_folded_header)
    assert publish(store, upload("a.pdf")) == [Published(sha256=upload("a.pdf").sha256, reused=False)]
    bucket.proxy.requests.clear()
    publish(store, upload("b.pdf"))
    publish(store, upload("c.pdf"))
    assert [request.status for request in bucket.proxy.requests] == [200, 200]


class Tokens(google.auth.credentials.Credentials):
    def refresh(self, request):
        self.token = f"{self.token or 'token'}+"


@on("gcs_stand_in")
def test_a_google_token_is_sent_and_renewed_when_it_is_turned_down(bucket, monkeypatch):
    real = gcs.Client
    monkeypatch.setattr(gcs, "Client", lambda project: real(project="test", credentials=Tokens()))
    store = bucket.prepared()
    assert bucket.proxy.requests[0].headers["Authorization"] == "Bearer token+"
    bucket.proxy.rule = lambda request: (
        Error(401) if request.headers["Authorization"] == "Bearer token+" else None
    )
    assert isinstance(publish(store, upload("a.pdf"))[0], Published)


@on("moto", "gcs_stand_in")
def test_a_certificate_is_checked_against_the_sdks_bundle(bucket, tmp_path):
    with secure_proxy(bucket, tmp_path).running():
        with pytest.raises(Stop, match="SSLError"):
            bucket.prepared()
        os.environ["REQUESTS_CA_BUNDLE"] = str(tmp_path / "certificate.pem")
        assert isinstance(publish(bucket.prepared(), upload("a.pdf"))[0], Published)


class Tunnel(loopback.Handler):
    def do_CONNECT(self):
        self.server.asked.append((self.path, self.headers["Proxy-Authorization"]))
        with socket.create_connection(self.server.far_end) as far:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                other[ready].sendall(data)
        self.close_connection = True


@on("moto", "gcs_stand_in")
def test_each_new_connection_goes_through_the_environments_tunnel(bucket, tmp_path):
    proxy, tunnel = secure_proxy(bucket, tmp_path), loopback.Server(Tunnel)
    tunnel.far_end, tunnel.asked = proxy.server_address, []
    with proxy.running(), tunnel.running():
        os.environ.update(
            https_proxy=tunnel.url.replace("//", "//a:b@"),
            REQUESTS_CA_BUNDLE=str(tmp_path / "certificate.pem"),
        )
        store = bucket.prepared()
        before, proxy.rule = len(tunnel.asked), in_turn(RESET)
        assert isinstance(publish(store, upload("a.pdf"))[0], Published)
    assert tunnel.asked[before:] == [(f"127.0.0.1:{proxy.server_port}", "Basic YTpi")]


def secure_proxy(bucket, folder):
    """It becomes the endpoint, with a certificate that nothing trusts yet."""
    key_file, certificate = write_certificate(folder)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key_file)
    proxy = Proxy(bucket.server_url)
    proxy.socket = context.wrap_socket(proxy.socket, server_side=True)
    address = proxy.url.replace("http:", "https:")
    os.environ.update(AWS_ENDPOINT_URL=address, STORAGE_EMULATOR_HOST=address)
    for name in ("AWS_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        os.environ.pop(name, None)
    return proxy


def write_certificate(folder):
    key, name = pki.ec_key(), x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "loopback")])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate = builder.add_extension(hosts, critical=False).sign(key, hashes.SHA256())
    (folder / "key.pem").write_bytes(pki.key_bytes(key))
    (folder / "certificate.pem").write_bytes(certificate.public_bytes(Encoding.PEM))
    return folder / "key.pem", folder / "certificate.pem"
