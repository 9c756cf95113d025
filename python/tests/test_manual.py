"""The manual's Python runs."""

import re

import pytest


@pytest.mark.filterwarnings("ignore::wavecast.Caveat")
@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/python.md",
        pytest.param("docs/autotuners.md", marks=pytest.mark.needs_tools),
    ],
)
def test_a_pages_examples_run(page, root, tmp_path):
    (tmp_path / "examples").symlink_to(root / "examples")
    blocks = re.findall(r"```python\n(.*?)```", (root / page).read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})
