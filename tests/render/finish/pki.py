"""A certificate authority and a timestamp service, made for one test run."""

import asyncio
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

from asn1crypto import keys as asn1_keys
from asn1crypto import tsp
from asn1crypto import x509 as asn1_x509
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, pkcs12
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
from pyhanko.sign.timestamps import DummyTimeStamper

PASSPHRASE = "kéy passphrase"


def rsa_key(bits=2048):
    return rsa.generate_private_key(65537, bits)


def ec_key():
    return ec.generate_private_key(ec.SECP256R1())


def key_usage(*allowed):
    names = "digital_signature content_commitment key_encipherment data_encipherment key_agreement"
    names += " key_cert_sign crl_sign encipher_only decipher_only"
    return x509.KeyUsage(**{name: name in allowed for name in names.split()})


def key_bytes(key, encoding=Encoding.PEM, passphrase=None):
    encryption = (
        serialization.BestAvailableEncryption(passphrase.encode())
        if passphrase
        else serialization.NoEncryption()
    )
    return key.private_bytes(encoding, PrivateFormat.PKCS8, encryption)


class Authority:
    def __init__(self):
        self.key = ec_key()
        self.certificate = self.issue(
            "Test Root", self.key, x509.BasicConstraints(True, None), key_usage("key_cert_sign", "crl_sign")
        )

    def issue(self, name, key, *extensions, days=(-1, 30)):
        first, last = (datetime.now(UTC) + timedelta(days=day) for day in days)
        builder = x509.CertificateBuilder(
            issuer_name=x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Test Root")]),
            subject_name=x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)]),
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=first.replace(tzinfo=None),
            not_valid_after=last.replace(tzinfo=None),
        )
        for extension in extensions:
            builder = builder.add_extension(extension, critical=True)
        return builder.sign(self.key, hashes.SHA256())

    def write_pkcs12(self, path, key, *, usage=("digital_signature", "content_commitment"), days=(-1, 30)):
        certificate = self.issue("Northwind Billing", key, key_usage(*usage), days=days)
        encryption = serialization.BestAvailableEncryption(PASSPHRASE.encode())
        path.write_bytes(
            pkcs12.serialize_key_and_certificates(
                b"billing", key, certificate, [self.certificate], encryption
            )
        )
        return path

    def write_pem(self, folder, name):
        """An unencrypted key, and its certificate followed by the root's."""
        key, key_file, cert_file = ec_key(), folder / f"{name}.key", folder / f"{name}.crt"
        chain = (self.issue(name, key, key_usage("digital_signature")), self.certificate)
        key_file.write_bytes(key_bytes(key))
        cert_file.write_bytes(b"".join(each.public_bytes(Encoding.PEM) for each in chain))
        return key_file, cert_file


class _TimestampHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = tsp.TimeStampReq.load(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.faults:
            status, body = self.server.faults.pop(0)
        else:
            status, body = 200, asyncio.run(self.server.stamper.async_request_tsa_response(request)).dump()
        self.send_response(status)
        self.send_header("Content-Type", "application/timestamp-reply")
        # Some tests kill the client.
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def timestamp_service(authority):
    """RFC 3161 on loopback. Each (status, body) put in `.faults` replaces one answer."""
    key = rsa_key()
    certificate = authority.issue(
        "Test Clock", key, x509.ExtendedKeyUsage([ExtendedKeyUsageOID.TIME_STAMPING])
    )
    with HTTPServer(("127.0.0.1", 0), _TimestampHandler) as server:
        server.stamper = DummyTimeStamper(
            asn1_x509.Certificate.load(certificate.public_bytes(Encoding.DER)),
            asn1_keys.PrivateKeyInfo.load(key_bytes(key, Encoding.DER)),
        )
        server.faults = []
        server.url = f"http://127.0.0.1:{server.server_port}/stamp?token=hidden"
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
