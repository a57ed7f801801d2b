import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from pytest import approx
from scipy.spatial import ConvexHull

import epigap as eg
from epigap import plots
from epigap.notebook.plotted import plotted_numbers
from epigap.plots.outline import outline

HULL = eg.Hull([[0.7, 0.2, 0.1], [0.5, 0.4, 0.1], [0.6, 0.1, 0.3]])


class Disc(eg.CredalSet):
    center = np.array([0.5, 0.3, 0.2])

    def maximizer(self, f):
        d = f - f.mean(-1, keepdims=True)
        return self.center + 0.1 * d / np.linalg.norm(d, axis=-1, keepdims=True).clip(1e-300)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def area(points):
    x, y = points.T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


@pytest.mark.parametrize("seed", [0, 1, 3, 19])
def test_a_hulls_outline_is_qhulls(seed):
    members = np.random.default_rng(seed).dirichlet([1, 1, 1], 3 + seed**2)
    members = members / members.sum(1, keepdims=True)
    expected, found = ConvexHull(members[:, :2]), outline(eg.Hull(members))
    assert len(found) == len(expected.vertices)
    assert area(found) == approx(expected.volume, abs=1e-14)


def test_a_belief_functions_outline_has_its_six_corners():
    pairs = eg.Belief({(0, 1): 1, (1, 2): 1, (0, 2): 1})
    corners = sorted((3 * outline(pairs)).round(12).tolist())
    assert corners == [[0, 1], [0, 2], [1, 0], [1, 2], [2, 0], [2, 1]]


def test_a_curved_outline_is_smooth():
    assert area(outline(Disc())) == approx(np.pi * 0.1**2 / 3**0.5, rel=1e-4)


@pytest.mark.parametrize(
    "members", [[[1, 0, 0]], [[0.2, 0.3, 0.5]] * 2, [[1, 0, 0], [0, 1, 0]], np.eye(3)[1:]]
)
def test_points_and_segments_keep_their_ends(members):
    numbers = plotted_numbers(plots.credal_sets(eg.Hull(members), zoom=True).figure)
    ends = numbers[numbers.series == "Hull vertices"][["p1", "p2"]].to_numpy()
    assert np.unique(ends, axis=0) == approx(np.unique(members, axis=0)[:, :2])


def test_centers_are_marked_where_sets_have_them():
    sets = {"hull": HULL, "bare": eg.Intervals([0, 0, 0], [1, 1, 1])}
    points = plotted_numbers(plots.credal_sets(sets).figure).set_index("series")
    assert points.loc["hull center", ["p1", "p2"]].tolist() == approx([0.6, 0.7 / 3])
    assert "bare center" not in points.index


def test_a_model_may_return_any_set():
    def idm(n):
        return eg.Hull((n + np.eye(3)) / (n.sum() + 1))

    points = plotted_numbers(plots.credal_sets([6, 2, 1], {"m": idm}).figure).set_index("series")
    assert points.loc["m", ["p1", "p2"]].tolist() == approx([0.6, 0.2], abs=1e-4)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([eg.Hull(np.eye(4))], "3 classes, not 4"),
        ([eg.Hull([np.eye(3)] * 2)], "draw one row"),
        ([HULL, eg.paper_models()], "alone"),
        ([{"a": [1, 2, 3]}], "expected a credal set"),
        ([{}], "no credal sets"),
    ],
)
def test_what_is_not_one_three_class_set_is_refused(arguments, cause):
    with pytest.raises(eg.InputError, match=cause):
        plots.credal_sets(*arguments)


def test_sets_name_the_corners_and_must_agree_on_them():
    pets = eg.IDM()({"cat": 5, "dog": 3, "fox": 1})
    corners = {text.get_text() for text in plots.credal_sets(pets).texts}
    assert {"cat", "dog", "fox"} <= corners
    with pytest.raises(eg.InputError, match="different orders"):
        plots.credal_sets({"one": pets, "other": eg.IDM()({"dog": 3, "cat": 5, "fox": 1})})


def test_intervals_draws_the_envelope_of_a_set_of_four_classes():
    hull = eg.Hull(pd.DataFrame([[0.7, 0.1, 0.1, 0.1], [0.1, 0.7, 0.1, 0.1]], columns=[*"abcd"]))
    found = plotted_numbers(plots.intervals(hull).figure).set_index(["series", "class"]).probability
    assert found["Hull bounds"]["a"].tolist() == approx([0.1, 0.7])
    assert found["Hull"].to_dict() == approx({"a": 0.4, "b": 0.4, "c": 0.1, "d": 0.1}, abs=1e-4)
    with pytest.raises(eg.InputError, match="all with one K"):
        plots.intervals({"four": hull, "three": HULL})


@pytest.mark.parametrize("size", [0, 0.1, 1])
@pytest.mark.parametrize(
    "family", [eg.TotalVariation, eg.PariMutuel, eg.OddsRatio, eg.KullbackLeibler]
)
def test_intervals_draws_a_neighbourhood_without_writing_out_its_classes(family, size):
    def drawn(model, k):
        return plotted_numbers(plots.intervals([20, 5, 1], {"m": model}, k=k).figure).probability

    model = family(size)
    assert drawn(model, 9).tolist() == approx(drawn(lambda n: model(n), 9).tolist(), abs=1e-12)
    assert drawn(model, 10**12).between(0, 1).all()


def test_a_divergence_balls_outline_lies_on_its_edge():
    points = outline(eg.KullbackLeibler(0.05)([5, 3, 2]))
    p = np.c_[points, 1 - points.sum(1)]
    assert len(p) > 100
    assert (p * np.log(p / [0.5, 0.3, 0.2])).sum(1) == approx(0.05)


def test_a_model_that_never_wins_does_not_stretch_its_panel():
    left, right = plots.panels(2)
    plots.most_cautious_map(5, {"none": eg.TotalVariation(0), "some": eg.IDM()}, ax=right)
    assert right.get_tightbbox().x0 > left.bbox.x0 + left.bbox.width / 2


def test_more_series_than_colours_still_look_different():
    lines = plots.curves(pd.DataFrame(np.eye(10))).lines
    assert len({(line.get_color(), line.get_marker()) for line in lines}) == 10
