import pytest

from tests.crash.power import cut_power
from tests.crash.rig import SOAKING


@pytest.mark.parametrize("seed", range(25 if SOAKING else 3))
def test_a_power_cut_loses_and_tears_nothing(rig, tmp_path, seed):
    print("{} cuts, {} at work".format(*cut_power(rig, tmp_path, seed)))
    for image in tmp_path.glob("*.img"):
        image.unlink()
