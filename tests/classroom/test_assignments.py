"""The assignments reward what they should. Cells run in this process, to try many answers."""

import ast
import builtins
import contextlib
import itertools
import re
import symtable
from unittest.mock import Mock

import numpy as np
import pytest
from nbgrader.utils import is_grade, is_locked, is_solution

import epigap as eg
from epigap.classroom import call_without
from epigap.classroom.course.releases import is_test, student_copy
from epigap.classroom.release.source import instructor_copy
from epigap.runner import notebooks

NAMES = [path.stem for path in notebooks.shipped("classroom")]


def source(name, seed=3):
    return instructor_copy(notebooks.find(name), seed).instructor


def outcomes(notebook, last=None, **answers):
    """Each test's error message, or None, with these answers in place of the solutions."""
    namespace, found = {}, {}
    for cell in notebook.cells:
        name = cell.metadata.get("nbgrader", {}).get("grade_id")
        if cell.cell_type != "code" or name == "picture":
            continue
        if not is_grade(cell):
            with contextlib.suppress(Exception):
                exec(cell.source + "\n" + answers.get(name, ""), namespace)
            continue
        try:
            found[name] = exec(cell.source, namespace)
        except Exception as error:
            found[name] = repr(error)
        if name == last:
            break
    return found


@pytest.mark.parametrize("seed", [2027, 999_999_999])
@pytest.mark.parametrize("name", NAMES)
def test_solutions_pass_every_test_and_untouched_copies_none(name, seed):
    instructor = source(name, seed)
    assert set(outcomes(instructor).values()) == {None}
    for cell, given in zip(instructor.cells, student_copy(instructor).cells, strict=True):
        cell.source = given.source if is_solution(cell) else cell.source
    assert all(outcomes(instructor).values())


@pytest.mark.parametrize("name", NAMES)
def test_a_student_copy_gives_nothing_away(name):
    instructor = source(name)
    student = student_copy(instructor)
    text = "\n".join(cell.source for cell in student.cells)
    assert not re.search("SOLUTION|HIDDEN|Marking:", text)
    assert not any(cell.get("outputs") for cell in student.cells)
    assert "seed: int = 3 " in text
    for cell in filter(is_grade, instructor.cells):
        assert cell.source not in text  # so every test has a hidden part
    points = [(is_solution(c), c.metadata.nbgrader.points) for c in filter(is_grade, student.cells)]
    automatic, manual = (sum(p for kind, p in points if kind == k) for k in (False, True))
    assert f"{automatic} from tests and {manual} from your teacher" in " ".join(text.split())


def code_cells(notebook):
    """All but the picture, which the teacher marks."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return [cell for cell in code if not (is_solution(cell) and is_grade(cell))]


def expressions(cells):
    nodes = [node for cell in cells for node in ast.walk(ast.parse(cell.source))]
    return {ast.unparse(node): node for node in nodes if isinstance(node, ast.expr)}


def names_in(node):
    return {x.id for x in ast.walk(node) if isinstance(x, ast.Name)}


@pytest.mark.parametrize("name", NAMES)
def test_no_check_shows_a_long_expression_of_a_solution_under_any_names(name):
    def shapes(cells):
        variable = re.compile(r"(?<![.\w])[a-z_]\w*\b(?![(])")
        found = expressions(cells).items()
        return {variable.sub("x", text) for text, node in found if len(list(ast.walk(node))) > 15}

    instructor = source(name)
    solutions = filter(is_solution, code_cells(instructor))
    shown = code_cells(student_copy(instructor))
    checks = [cell for cell in shown if "nbgrader" in cell.metadata]  # worked examples may teach
    assert not sorted(shapes(solutions) & shapes(checks))


def gives(formula, calls, solution, banned):
    """Whether some choice among the solution's arguments makes the formula agree with it."""
    for order in itertools.permutations(range(len(calls[0])), formula.__code__.co_argcount):
        with contextlib.suppress(Exception), np.errstate(all="ignore"):
            for case in calls:
                found = call_without(banned, formula, *(np.copy(case[i]) for i in order))
                assert np.shape(found) == np.shape(solution(*case))
                assert np.allclose(found, solution(*case))
            return True
    return False


@pytest.mark.parametrize("name", NAMES)
def test_no_expression_that_a_student_sees_computes_an_answer(name):
    instructor = source(name)
    shown = code_cells(student_copy(instructor))
    unsolved, solved, tasks = {}, {}, []
    for cell, full in zip(shown, code_cells(instructor), strict=True):
        with contextlib.suppress(NotImplementedError, NameError):
            exec(cell.source, unsolved)
        exec((full if is_solution(cell) else cell).source, solved)
        if is_solution(cell):
            task = ast.parse(full.source).body[0].name
            banned = "epigap.calibration" if "eg." in full.source else "epigap"
            tasks.append((task, solved[task], banned))
            solved[task] = Mock(wraps=solved[task])  # to learn what the checks call it with

    formulas = {}
    for text, node in expressions(shown).items():
        if variables := sorted(names_in(node) - {*unsolved, *dir(builtins)}):
            with contextlib.suppress(SyntaxError):  # a slice or a starred name cannot stand alone
                formulas[text] = eval(f"lambda {', '.join(variables)}: ({text})", unsolved)
    for task, solution, banned in tasks:
        calls = [call.args for call in solved[task].call_args_list]
        assert not [text for text, f in formulas.items() if gives(f, calls, solution, banned)], task


def assigned(cell):
    symbols = symtable.symtable(cell.source, "cell", "exec").get_symbols()
    names = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    # From Python 3.12 a comprehension's variables are listed too, though they do not outlive it.
    return names & set(compile(cell.source, "cell", "exec").co_names)


@pytest.mark.parametrize("name", NAMES)
def test_checks_keep_clear_of_a_students_names(name):
    instructor = source(name)
    code = [cell for cell in student_copy(instructor).cells if cell.cell_type == "code"]
    given, private = set(), set()
    for cell in filter(is_locked, code):
        is_given = cell.metadata.nbgrader.grade_id in ("seed", "setup", "corners")
        (given if is_given else private).update(assigned(cell))
    assert private and all(x.startswith(("_", "check_")) for x in private), private


class Watched(dict):
    """Globals that note which names are looked up, built-in ones too."""

    def __init__(self, names):
        super().__init__(names)
        self.read = set()

    def __getitem__(self, name):
        self.read.add(name)
        return super().__getitem__(name)


@pytest.mark.parametrize("name", NAMES)
def test_a_reused_name_fails_the_visible_check_or_costs_nothing(name):
    """Before each hidden test, the student takes every name that its visible part can spare."""
    instructor, mine = source(name), object()
    checks, answers = Watched({}), {}  # apart, so that no answer fails first and hides a fault
    for cell, shown in zip(*map(code_cells, (instructor, student_copy(instructor))), strict=True):
        if not is_test(cell):
            exec(cell.source, answers)
            if is_locked(cell):
                exec(cell.source, checks)
            elif is_solution(cell):
                checks.update({task: answers[task] for task in assigned(cell)})
            continue
        checks.read.clear()
        exec(shown.source, checks)
        names = {*dir(builtins), *checks, *names_in(ast.parse(cell.source)), "bounds", "hidden"}
        taken = {x for x in names - checks.read if not x.startswith(("_", "check_"))}
        before = dict(checks)
        checks.update(dict.fromkeys(taken, mine))
        exec(cell.source, checks)
        assert not [x for x in taken if checks[x] is not mine]  # an answer may still need them
        checks.clear()
        checks.update(before)


def test_the_seeded_box_clearly_overstates():
    setup = compile(source("ensembles").cells[2].source, "setup", "exec")
    spaces = [{"seed": seed, "print": lambda *_: None} for seed in range(300)]
    for space in spaces:
        exec(setup, space)
    hulls = eg.Hull(np.array([space["your_members"] for space in spaces]))
    assert (eg.max_entropy(hulls.envelope()) > eg.max_entropy(hulls) + 0.1).all()
    assert (eg.max_entropy(hulls) > eg.entropy(hulls.members).max(1) + 0.03).all()


WITH_SIGNS = """
def gibbs_bracket(q, w):
    return {low}(w @ q) @ np.log(w @ q), max({high}q @ np.log(w @ q))
"""
DOWNHILL = """
def best_weights(q):
    w = np.ones(len(q))
    for _ in range(50):
        w *= np.exp(q @ np.log(w @ q))
        w /= w.sum()
    return w
"""


@pytest.mark.parametrize(
    ("name", "task", "answer", "message"),
    [
        ("intervals", "entropy", "f = entropy; entropy = lambda n: f(n) / np.log(2)", "bits"),
        ("intervals", "entropy", "from epigap import entropy", "yourself"),
        (
            "intervals",
            "entropy",
            "entropy = lambda n: {9: 0.325083, 6: 0.897946}.get(n[0], 0)",
            "not right",
        ),
        ("intervals", "idm", "f = idm; idm = lambda n, s: f(n[n > 0], s)", "shape (2, 3)"),
        (
            "intervals",
            "anpim",
            "anpim = lambda n: ((n - 1) / sum(n), (n + 1) / sum(n))",
            "not right",
        ),
        ("water_filling", "empty", "is_empty = lambda low, up: sum(low) > 1", "not right"),
        (
            "water_filling",
            "fill",
            "f = water_fill; water_fill = lambda a, b: f(a, b * 0 + 1)",
            "upper bound",
        ),
        (
            "water_filling",
            "fill",
            "water_fill = lambda *b: eg.max_entropy_distribution(eg.Intervals(*b))",
            "yourself",
        ),
        ("counterexamples", "unseen", "unseen_class = lambda N: [N, 0]", "goes only"),
        ("counterexamples", "zero", "zero_gap = lambda K, width: ([5] * K, 0)", "short of"),
        ("referee", "epsilon", "equivalent_epsilon = eg.equivalent_epsilon", "yourself"),
        ("referee", "agrees", "agrees = lambda x, text: abs(x - float(text)) < 0.01", "last zero"),
        ("referee", "referee", "referee = lambda n, printed: ['s for A-NPI-M']", "flags it"),
        ("overconfidence", "auroc", "auroc = lambda x, w: (x[w][:, None] > x[~w]).mean()", "tie"),
        (
            "overconfidence",
            "counts",
            "leaf_counts = lambda *_: [[0, 1, 0], [2, 1, 0], [0, 1, 0]]",
            "shape",
        ),
        ("ensembles", "box", "bounding_box = lambda q: (q.min(1), q.max(1))", "each member"),
        (
            "ensembles",
            "payoff",
            "payoff_range = lambda q, f: (q.min(0) @ f, q.max(0) @ f)",
            "at once",
        ),
        (
            "ensembles",
            "bracket",
            "f = gibbs_bracket\n"
            "gibbs_bracket = lambda q, w: (f(q, w)[0], max(-np.log(q) @ (w @ q)))",
            "logarithm of p",
        ),
        (
            "ensembles",
            "bracket",
            "f = gibbs_bracket\n"
            "gibbs_bracket = lambda q, w: (f(q, w)[0], max(-(q * np.log(q)).sum(1)))",
            "beat every member",
        ),
        (
            "ensembles",
            "bracket",
            "f = gibbs_bracket; gibbs_bracket = lambda q, w: f(q, np.ones(len(q)) / len(q))",
            "weights that you are given",
        ),
        ("ensembles", "search", "best_weights = lambda q: np.ones(len(q)) / len(q)", "does better"),
        ("ensembles", "search", "f = best_weights; best_weights = lambda q: f(q) @ q", "only the"),
        ("ensembles", "search", "f = best_weights; best_weights = lambda q: (f(q), 1)", "only the"),
        ("ensembles", "search", "f = best_weights; best_weights = lambda q: 2 * f(q)", "add up"),
        (
            "ensembles",
            "search",
            "f = best_weights; best_weights = lambda q: 0.99 * f(q) + 0.01 / len(q)",
            "not yet proved",
        ),
        ("ensembles", "search", "best_weights = lambda q: eg.Hull(q).center", "yourself"),
        (
            "ensembles",
            "overstatement",
            "overstatement = lambda q, w: eg.entropy([2, 1, 1]) - np.flip(gibbs_bracket(q, w))",
            "never below",
        ),
        ("ensembles", "overstatement", "overstatement = lambda q, w: (0, 1)", "narrower"),
        ("ensembles", "bracket", WITH_SIGNS.format(low="", high="-"), "wrong sign"),
        ("ensembles", "bracket", WITH_SIGNS.format(low="-", high=""), "Each loss needs its minus"),
        ("ensembles", "bracket", WITH_SIGNS.format(low="", high=""), "Both ends need their minus"),
        ("ensembles", "search", DOWNHILL, "minus sign"),
        ("water_filling", "empty", "is_empty = lambda a, b: not sum(a) < 1 < sum(b)", "exactly 1"),
        (
            "water_filling",
            "maximum",
            "f = max_entropy; max_entropy = lambda *b: -f(*b)",
            "wrong sign",
        ),
    ],
)
def test_a_typical_mistake_loses_its_marks_and_is_named(name, task, answer, message):
    check = f"check-{task}"
    assert message in outcomes(source(name), last=check, **{task: answer})[check]


POURING = """
def water_fill(lower, upper):
    while (spare := 1 - lower.sum()) > 1e-12 and (rising := lower < upper - 1e-12).any():
        level = lower[rising].min()
        rising &= lower <= level + 1e-12
        stops = [*upper[rising], *lower[lower > level + 1e-12], level + spare / rising.sum()]
        lower[rising] = min(stops)
    return lower
"""
SOLVER = """
from scipy.optimize import brentq
def equivalent_epsilon(n, target):
    return brentq(lambda e: eg.entropy_gap(n, eg.Contamination(e)) - target, 0, 1, xtol=1e-6)
"""
TRADING = """
from scipy.optimize import brentq
def best_weights(members):
    w = np.eye(len(members))[0]
    while np.ptp(gibbs_bracket(members, w)) > 0.001:
        loss = members @ -np.log(w @ members)
        giver, move = np.where(w > 0, loss, np.inf).argmin(), np.zeros(len(w))
        move[[giver, loss.argmax()]] = -w[giver], w[giver]
        slope = lambda t: move @ members @ -np.log((w + t * move) @ members)
        w = w + move * (1 if slope(1) >= 0 else brentq(slope, 0, 1))
    return list(w)
"""


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("intervals", {"entropy": "from scipy.stats import entropy"}),
        ("water_filling", {"fill": POURING}),
        ("referee", {"epsilon": SOLVER}),
        ("intervals", {"anpim": "sum = range = seed = bounds = counts = draw = hidden = None"}),
        ("ensembles", {"search": TRADING}),
    ],
)
def test_another_correct_method_earns_full_marks(name, answers):
    assert set(outcomes(source(name), **answers).values()) == {None}
