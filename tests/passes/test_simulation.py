"""A few of the histories that benchmarks/sync.py runs by the hundred."""

import pytest
from simulation import History


@pytest.mark.parametrize("seed", [6, 21])
def test_two_synced_installations_end_as_one_undisturbed_does(online, tmp_path, seed):
    history = History(tmp_path, seed, None if seed % 2 else online.model)
    history.live(12)
    assert history.faults() == {}, "\n".join(history.story)
