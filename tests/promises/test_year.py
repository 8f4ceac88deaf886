"""A short form of benchmarks/year.py."""

from benchmarks import year
from tests.support.strix_home import StrixHome


def test_weeks_of_dreams_leave_the_working_state_level_and_the_first_dream_explained(tmp_path):
    home = StrixHome(tmp_path)
    rows = list(year.days(home, 24))
    for name in ("memory, characters", "place, bytes"):
        assert rows[-1][name] < 1.2 * rows[15][name], name
    assert year.explains_the_first_dream(home)
