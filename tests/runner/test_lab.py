"""JupyterLab writes the kernel's name and language into a notebook, so they must be there."""

from ipykernel.ipkernel import IPythonKernel
from jupyter_client import KernelManager

from epigap.runner import notebooks
from epigap.runner.lab import KernelSpecs
from tests.helpers import ROOT


def test_the_kernel_of_make_lab_says_what_the_notebooks_store():
    assert f"={KernelSpecs.__module__}.KernelSpecs" in (ROOT / "make.py").read_text("utf-8")
    manager = KernelManager(kernel_spec_manager=KernelSpecs())
    manager.start_kernel()
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        language = client.kernel_info(reply=True, timeout=120)["content"]["language_info"]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert language == IPythonKernel.language_info | {"version": "3"}

    spec = KernelSpecs().get_all_specs()["python3"]["spec"]
    kernel = {"name": "python3", "display_name": spec["display_name"], "language": spec["language"]}
    for path in notebooks.shipped():
        assert notebooks.read(path).metadata == {"kernelspec": kernel, "language_info": language}
