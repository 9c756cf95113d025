"""The manual's Python runs."""

import re

import pytest


@pytest.mark.filterwarnings("ignore::wavecast.Caveat")
@pytest.mark.parametrize(
    ("page", "start", "end"),
    [
        ("README.md", "# wavecast", None),
        ("docs/python.md", "# Python", "## Autotuners"),
        pytest.param("docs/python.md", "## Autotuners", None, marks=pytest.mark.needs_tools),
    ],
)
def test_a_pages_examples_run(page, start, end, root, tmp_path):
    (tmp_path / "examples").symlink_to(root / "examples")
    text = (root / page).read_text()
    part = text[text.index(start) : text.index(end) if end else None]
    blocks = re.findall(r"```python\n(.*?)```", part, re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})
