"""The pictures in the HTML report."""

import base64
import io
import re

import pytest
from PIL import Image

from featledger.gate.verification import verify
from featledger.report import pictures
from featledger.report.compose import compose_report
from featledger.report.html import to_html
from featledger.store.images import NoImage, read_image
from support import feature

CHECK = 'cp shot.png "$FEATLEDGER_ARTIFACTS/<img src=x>.png" && test ! -e broken'


def test_the_last_good_picture_is_embedded_beside_the_failing_one(repo, cli, monkeypatch):
    Image.new("RGB", (3000, 30), "blue").save(repo.root / "shot.png")
    project = repo.begin(feature("A", command=CHECK))
    verify(project, "A")
    Image.new("RGB", (30, 30), "red").save(repo.root / "shot.png")
    repo.write("broken", "")
    verify(project, "A")
    assert "<img" not in cli("report", "--html", "--json").json["html"]
    page = cli("report", "--pictures", "--json").json["html"]
    found = re.findall(r'<img src="data:image/jpeg;base64,([^"]+)"', page)
    assert [Image.open(io.BytesIO(base64.b64decode(each))).width for each in found] == [30, 960]
    assert page.count("<img") == 2 and "&lt;img src=x&gt;" in page and "img-src data:" in page
    assert str(project.store.folder) not in page
    monkeypatch.setattr(pictures, "BYTES_EMBEDDED", len(found[0]))
    page = to_html(compose_report(project, pictures=True))
    assert found[0] in page and found[1] not in page and "Left out" in page


def test_a_picture_that_cannot_be_shown_says_why(tmp_path):
    Image.new("1", (10_000, 10_000)).save(tmp_path / "huge.png")
    Image.effect_noise((99, 99), 50).save(cut := tmp_path / "cut.png")
    cut.write_bytes(cut.read_bytes()[:999])
    for name, why in {"huge": "too large", "cut": "cannot be read", "missing": "gone"}.items():
        with pytest.raises(NoImage, match=why):
            read_image(tmp_path / f"{name}.png", (10, 10))
