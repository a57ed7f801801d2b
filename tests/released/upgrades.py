"""The changelog's upgrade steps, for those programs of the last release that need one."""

EDITS = {
    # entropy_interval needs k.
    "README.md": [("(counts, level=0.95)", "(counts, level=0.95, k=4)")],
    "mathematics.md": [("0], level=0.95)", "0], level=0.95, k=4)")],
    "studies/error_bars.ipynb": [("(grown, level=level)", "(grown, level=level, k=len(counts))")],
}
REMOVED_PARAMETERS = {
    "studies/language_models.ipynb": ["file", "k"],  # your_reply has them
    "studies/error_bars.ipynb": ["target"],  # in_practice has it
}
BY_POSITION = ["max_entropy", "max_entropy_distribution", "min_entropy", "hartley"]  # as documented


def upgraded(name, program):
    """The bytes of a page or a notebook, with its edits made."""
    for old, new in EDITS.get(name, []):
        assert old.encode() in program
        program = program.replace(old.encode(), new.encode())
    return program
