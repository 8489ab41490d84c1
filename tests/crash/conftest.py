import pytest

from tests.crash.rig import open_rig


@pytest.fixture(scope="session")
def rig(tmp_path_factory, _own_surroundings):
    with open_rig(tmp_path_factory.mktemp("rig")) as opened:
        yield opened
