"""`make bench`: measure speed and memory against their targets, into build/bench/.

To run only some of PARTS, give their names.
"""

import platform
import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import scipy.sparse
import scipy.stats
from sklearn.datasets import load_digits
from sklearn.tree import DecisionTreeClassifier

import epigap as eg
from epigap.learn import CredalTreeClassifier
from epigap.notebook.formats import as_text, to_markdown
from tests.benchmarks.grading import grading_speed
from tests.benchmarks.hulls import hull_speed, many_classes, many_members, undominated_scaling
from tests.benchmarks.measure import agree, best_times, extra_mb
from tests.benchmarks.most_even import (
    ball_speed,
    intervals_speed,
    max_entropy,
    neighbourhood_speed,
    some_bounds,
)
from tests.benchmarks.peers import ensemble

OUT = Path("build/bench")
MODELS = eg.paper_models()
GAP = "entropy_gap / scipy.stats.entropy"
rng = np.random.default_rng(0)


def some_counts(rows, K, below=50):
    n = rng.integers(0, below, (rows, K))
    n[:, 0] += n.sum(1) == 0
    return n


def gap_speed():
    cases = {f"K = {K}": some_counts(3_000_000 // K, K) for K in (3, 10, 100, 1000)}
    cases |= {f"large, K = {K}": some_counts(3_000_000 // K, K, 10**6) for K in (3, 10, 100, 1000)}
    for case, n in (cases | {"one vector": np.array([25, 5, 0, 0])}).items():
        jobs = [partial(eg.entropy_gap, n, model) for model in MODELS.values()]
        peer = partial(scipy.stats.entropy, n, axis=-1)
        theirs, *ours = best_times(peer, *jobs, rounds=7 if n.ndim > 1 else 500)
        for (name, model), job, seconds in zip(MODELS.items(), jobs, ours, strict=True):
            agree(job(), eg.max_entropy(model(n)) - peer(), 1e-12)
            yield GAP, case, name, seconds, seconds / theirs, "≤ 2"


def sparse_speed():
    """1e5 rows of 1e6 classes, with 1e7 stored counts; and one vector at any k."""
    lengths = rng.multinomial(10**7 - 10**5, rng.dirichlet(np.ones(10**5))) + 1
    starts = np.r_[0, lengths.cumsum()]
    columns = 500 * (np.arange(10**7) - starts[:-1].repeat(lengths))
    n = scipy.sparse.csr_array((rng.zipf(2, 10**7), columns, starts), (10**5, 10**6))
    peer = partial(scipy.stats.entropy, n.data)
    for name, model in MODELS.items():
        job = partial(eg.entropy_gap, n, model)
        agree(job()[:3], eg.max_entropy(model(n[:3].toarray())) - eg.entropy(n[:3]), 1e-9)
        theirs, mine = best_times(peer, job, rounds=3)
        yield "sparse gap / scipy.stats.entropy", "1e7 stored", name, mine, mine / theirs, "≤ 10"
        yield "MB beyond input and output", "1e7 stored", name, np.nan, extra_mb(job), "≤ 64"
        jobs = [partial(eg.entropy_gap, [25, 5], model, k=k) for k in (4, 10**12)]
        few, many = best_times(*jobs, rounds=200)
        yield "time at k = 1e12 / at k = 4", "one vector", name, many, many / few, "≤ 2"


def choice_speed():
    zipf = 1 / np.arange(1, 10**6 + 1)
    n = rng.multinomial(10**6, zipf / zipf.sum())
    (seconds,) = best_times(partial(eg.choose_s, n), rounds=3)
    yield "choose_s, seconds", "N = k = 1e6", "", seconds, seconds, "≤ 1"


def interval_speed():
    """The bootstrap gets 200 of the rows, and its time is scaled up."""
    n = rng.multinomial(100, rng.dirichlet(np.ones(10), 10**5))

    def bootstrap():
        resamples = rng.multinomial(100, n[:200] / 100, (1000, 200))
        return np.quantile(eg.entropy(resamples), [0.025, 0.975], axis=0)

    ours, theirs = best_times(partial(eg.entropy_interval, n, k=10), bootstrap, rounds=3)
    ratio = theirs * len(n) / 200 / ours
    yield "bootstrap / entropy_interval", "1e5 rows, K = 10", "", ours, ratio, "≥ 100"


def top_speed():
    top = 0.9 * rng.dirichlet(np.full(20, 5), 10**6)
    jobs = [partial(eg.entropy_from_top, top, k=k) for k in (50_257, 10**12)]
    theirs, mine, huge = best_times(partial(scipy.stats.entropy, top, axis=-1), *jobs)
    yield "entropy_from_top / SciPy's entropy", "1e6 rows of 20", "", mine, mine / theirs, "≤ 2"
    yield "time at k = 1e12 / at k = 50,257", "1e6 rows of 20", "", huge, huge / mine, "≤ 2"


def other_sets():
    for most in (5, 50):
        focal = (tuple(rng.choice(100, rng.integers(1, most + 1), False)) for _ in range(300))
        masses = {classes: rng.random() for classes in focal}
        (seconds,) = best_times(lambda m=masses: eg.entropy_gap(eg.Belief(m, 100)), rounds=3)
        yield "seconds, 300 focal sets, K = 100", f"sizes to {most}", "", seconds, seconds, "≤ 1"
    box = eg.Hull(ensemble(rng, (100, 10, 1000))).envelope()
    (seconds,) = best_times(partial(eg.min_entropy, box), rounds=3)
    yield "min_entropy, ms a row", "envelope of 1000", "", seconds, 10 * seconds, "≤ 10"


def scaling():
    steps = {f"rows to 1e{e}": [(10 ** (e - 1), 3), (10**e, 3)] for e in (6, 7)}
    steps |= {f"classes to 1e{e}": [(1, 10 ** (e - 1)), (1, 10**e)] for e in (4, 5, 6)}
    for case, shapes in steps.items():
        counts = [some_counts(*shape) for shape in shapes]
        pairs = {
            name: [partial(eg.entropy_gap, n, m) for n in counts] for name, m in MODELS.items()
        }
        pairs["any intervals"] = [partial(max_entropy, *some_bounds(*shape)) for shape in shapes]
        for name, jobs in pairs.items():
            small, large = best_times(*jobs, rounds=3 if "rows" in case else 9)
            yield "time for ten times the size", case, name, large, large / small, "≤ 15"


def memory():
    with TemporaryDirectory() as folder:

        def mapped(name, array):
            np.save(Path(folder, name), array)
            return np.load(Path(folder, name), mmap_mode="r")

        n = mapped("n.npy", some_counts(10**7, 3))
        jobs = {name: partial(eg.entropy_gap, n, model) for name, model in MODELS.items()}
        jobs["any intervals"] = partial(
            max_entropy, *map(mapped, ["l.npy", "u.npy"], some_bounds(10**7, 3))
        )
        members = mapped("P.npy", ensemble(rng, (10**6, 5, 10)).astype(np.float32))
        jobs["hulls"] = lambda: eg.entropy_gap(eg.Hull(members))
        for name, job in jobs.items():
            case = "1e6 mapped rows" if name == "hulls" else "1e7 mapped rows"
            yield "MB beyond input and output", case, name, np.nan, extra_mb(job), "≤ 64"


def tree_speed():
    X, y = load_digits(return_X_y=True)
    trees = [DecisionTreeClassifier(criterion="entropy", random_state=0)]
    trees += [CredalTreeClassifier(model) for model in MODELS.values()]
    theirs, *ours = best_times(*(partial(tree.fit, X, y) for tree in trees))
    for name, seconds in zip(MODELS, ours, strict=True):
        yield "credal tree / scikit-learn's", "digits", name, seconds, seconds / theirs, "≤ 10"


PARTS = [
    gap_speed,
    sparse_speed,
    choice_speed,
    interval_speed,
    top_speed,
    intervals_speed,
    ball_speed,
    neighbourhood_speed,
    hull_speed,
    many_members,
    many_classes,
    undominated_scaling,
    other_sets,
    scaling,
    memory,
    tree_speed,
    grading_speed,
]


def verdict(measured, target):
    if not target:
        return ""
    met = measured <= float(target[2:]) if target[0] == "≤" else measured >= float(target[2:])
    return "met" if met else "MISSED"


def main(names):
    print("Python", platform.python_version(), *(f"{p} {version(p)}" for p in ("numpy", "scipy")))
    rows = []
    for part in [part for part in PARTS if part.__name__ in (names or [part.__name__])]:
        for measure, case, model, seconds, measured, target in part():
            rows.append(
                (measure, case, model, seconds * 1e3, measured, target, verdict(measured, target))
            )
            print(
                f"{measure:36}{case:18}{model:18}{measured:10.2f}  {target:5} {rows[-1][-1]}",
                flush=True,
            )
    table = pd.DataFrame(
        rows, columns=["measure", "case", "model", "ms", "measured", "target", "verdict"]
    )
    OUT.mkdir(parents=True, exist_ok=True)
    table.to_csv(OUT / "results.csv", index=False)
    (OUT / "results.md").write_text(to_markdown(as_text(table, 2)), encoding="utf-8")
    print(f"{(table.verdict == 'MISSED').sum()} targets missed; see {OUT}")


if __name__ == "__main__":
    main(sys.argv[1:])
