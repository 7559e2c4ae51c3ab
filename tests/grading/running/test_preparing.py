from polyteach.grading.running.batch import grade_class
from tests.grading.support import FULL, altered, confined, grades, hand_in

pytestmark = confined

LOOK = """import sys
print("ready:", [m for m in ("scipy.interpolate", "this", "seaborn") if m in sys.modules])
from scipy import interpolate
import this"""


def test_only_well_known_libraries_are_imported_for_the_class(quiz, tmp_path):
    files = {f"{s}.ipynb": altered(quiz.notebook(s, solved=True), first=LOOK) for s in "ab"}
    grade_class(quiz.master.path, hand_in(tmp_path / "in", files), tmp_path / "out", jobs=1)
    for row in grades(tmp_path / "out").values():
        assert float(row["so_far"]) == FULL
        page = (tmp_path / "out" / row["feedback"]).read_text("utf-8")
        assert "ready: [&#x27;scipy.interpolate&#x27;]" in page
