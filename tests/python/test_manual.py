import re

import pelwave.zarr
import PIL.Image
import zarr
from peers import scene


def run_snippets(page):
    snippets = re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    names = {}
    for snippet in snippets:
        exec(compile(snippet, page, "exec"), names)
    return len(snippets)


def test_the_snippets_run_in_their_order(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PIL.Image.fromarray(scene((96, 128, 3))).save("photo.png")
    zarr.registry.register_codec(pelwave.zarr.NAME, pelwave.zarr.Jpeg2000)
    assert run_snippets(root / "docs" / "python.md")


def test_the_snippets_of_the_other_pages_run(root, tmp_path, monkeypatch, type_in):
    monkeypatch.chdir(tmp_path)
    type_in(f"{root}/tests/docs/make_inputs </dev/null")
    pages = [*root.glob("*.md"), *root.glob("docs/*.md")]
    assert sum(run_snippets(page) for page in pages if page.name != "python.md")
