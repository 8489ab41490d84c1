import pytest

from nextpdf_cli.signers import Signer
from tests.render.finish import pki


@pytest.fixture(scope="session")
def authority():
    return pki.Authority()


@pytest.fixture(scope="session")
def key_file(authority, tmp_path_factory):
    return authority.write_pkcs12(tmp_path_factory.mktemp("keys") / "billing.p12", pki.rsa_key())


@pytest.fixture
def timestamps(authority):
    with pki.timestamp_service(authority) as service:
        yield service


@pytest.fixture
def signers(key_file, timestamps, monkeypatch):
    monkeypatch.setenv("BILLING_PASSPHRASE", pki.PASSPHRASE)
    signer = Signer(key_file=key_file, passphrase_env="BILLING_PASSPHRASE", timestamp_url=timestamps.url)
    return {"billing": signer}
