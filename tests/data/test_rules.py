"""The reader's two rules: it leaves out nothing that could be data, and guesses no row's kind."""

import contextlib

import pytest
from hypothesis import HealthCheck, given, settings

from epigap.data.doubt import Doubt
from tests.data.damaged import damaged_files, observations, whole_files

many = settings(max_examples=200, suppress_health_check=list(HealthCheck))


@many
@given(whole_files())
def test_a_file_gives_its_own_counts_or_stops(read, file):
    text, true_options, n = file
    for options in ({}, true_options):
        with contextlib.suppress(Doubt):
            assert read(text, **options).to_numpy().tolist() == n


@many
@given(damaged_files())
def test_a_count_that_is_lost_always_stops(read, file):
    text, true_options = file
    for options in ({}, true_options):
        with pytest.raises(Doubt):
            read(text, **options)


@many
@given(observations())
def test_every_observation_is_counted_once_or_it_stops(read, file):
    text, options, n = file
    with contextlib.suppress(Doubt):
        assert read(text, **options).to_numpy().tolist() == n


def test_one_number_far_below_the_preview_keeps_a_column_from_being_dropped(read):
    rows = [f"s{i},none,{i % 7},{i % 5 + 1}" for i in range(3000)]
    with pytest.raises(Doubt, match=r"column 'elm': 'none' is not a count"):
        read("\n".join(["site,elm,oak,ash", *rows, "last,700,1,1"]))
