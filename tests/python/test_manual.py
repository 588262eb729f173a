import re

import pelwave.zarr
import PIL.Image
import zarr
from peers import scene


def test_the_snippets_run_in_their_order(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PIL.Image.fromarray(scene((96, 128, 3))).save("photo.png")
    zarr.registry.register_codec(pelwave.zarr.NAME, pelwave.zarr.Jpeg2000)
    page = root / "docs" / "python.md"
    snippets = re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    assert snippets
    names = {}
    for snippet in snippets:
        exec(compile(snippet, page, "exec"), names)
