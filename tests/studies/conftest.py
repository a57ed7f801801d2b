import pytest

from epigap.studies import unseen_classes


@pytest.fixture(scope="module", autouse=True)
def short_training():
    """Most of study 5's time goes on its networks, and no test needs them fully trained."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(unseen_classes, "STEPS", 30)
        yield
