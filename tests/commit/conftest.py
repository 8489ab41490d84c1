import pytest

from tests.commit import places


@pytest.fixture
def folder(tmp_path):
    with places.Folder(tmp_path / "out") as place:
        yield place


@pytest.fixture(params=places.BUCKET_SERVERS)
def bucket(request):
    with places.bucket_on(request.param) as place:
        yield place
