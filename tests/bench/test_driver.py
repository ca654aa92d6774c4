"""scripts/bench from end to end, on small meshes. CTest names the binaries in the environment."""

import contextlib
import io
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

from bench_driver import __main__ as driver
from bench_driver.chart import colours_of
from bench_driver.regression import ProcessSampler
from bench_driver.results import BenchError, Case, Row, measure
from bench_driver.table import payback

SCRIPT = Path(__file__).parents[2] / "scripts" / "bench"
EXECUTABLE = Path(os.environ["NORMALIS_BENCH"])
LIBRARY = Path(os.environ["NORMALIS_LIBRARY"])
WRONG_LIBRARY = Path(os.environ["NORMALIS_WRONG_LIBRARY"])

CORNERS = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\n"
PYRAMID = CORNERS + "f 4 3 2 1\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n"
TRIANGLE_X3D = """<X3D><Scene><Shape><IndexedFaceSet coordIndex="0 1 2 -1">
<Coordinate point="0 0 0 1 0 0 0 1 0"/></IndexedFaceSet></Shape></Scene></X3D>"""
AWKWARD_NAME = "a <b> & c|d (1+1) [é].obj"


class InFolder(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def bench(self, *arguments):
        command = [str(SCRIPT), f"--executable={EXECUTABLE}", f"--output={self.folder}", "--check"]
        return subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)

    def rows(self):
        document = json.loads((self.folder / "results.json").read_text())
        return {row["name"]: row for row in document["rows"]}


class Suite(InFolder):
    def test_json_table_and_chart_hold_the_chosen_cases(self):
        process = self.bench("--rows", "plan.area.1t|create.set|bandwidth.2t", "--meshes", "^grid")
        self.assertEqual(process.returncode, 0, process.stderr)
        rows = self.rows()
        self.assertEqual(list(rows), ["plan.area.1t", "create.set", "bandwidth.2t"])
        self.assertEqual(rows["plan.area.1t"]["target_mean"], 4)
        case = rows["plan.area.1t"]["cases"]["grid"]
        self.assertEqual(case["triangles"], 2 * 31 * 31)
        times = case["nanoseconds"]
        self.assertAlmostEqual(case["ratio"] * times["plan"] / times["textbook"], 1)
        self.assertEqual((self.folder / "results.md").read_text(), process.stdout)
        labels = list(ElementTree.parse(self.folder / "results.svg").getroot().itertext())
        self.assertIn("plan.area.1t / textbook", labels)
        self.assertRegex(process.stdout, r"plan bytes/tri .* each 32 \| +yes")

    def test_wrong_usage_is_one_line_that_names_the_cause(self):
        for arguments, cause in [
            (["--rows", "nothing"], "no case matches"),
            (["--rows", "("], "--rows"),
            (["--threads", "1,x"], "--threads"),
            (["--isa", "mmx"], "reference"),
            (["--folder="], "--folder.*empty"),
            ([f"--folder={self.folder}"], "no mesh"),
            ([f"--folder={self.folder}/absent"], "absent"),
        ]:
            process = self.bench(*arguments)
            self.assertEqual(process.returncode, 2)
            self.assertRegex(process.stderr, f"\\Ascripts/bench: .*{cause}.*\n\\Z")

    def test_a_users_meshes_keep_their_names(self):
        (self.folder / AWKWARD_NAME).write_text(PYRAMID)
        (self.folder / "notes.txt").write_text("not a mesh")
        process = self.bench("--folder", self.folder)
        self.assertEqual(process.returncode, 0, process.stdout + process.stderr)
        rows = self.rows()
        for name in "plan.area.2t", "plan.polygons.1t":
            self.assertEqual(rows[name]["cases"][AWKWARD_NAME]["triangles"], 6)
        self.assertNotIn("plan.quads.1t", rows)
        self.assertIn(
            AWKWARD_NAME, ElementTree.parse(self.folder / "results.svg").getroot().itertext()
        )

    def test_a_broken_file_is_named_and_the_rest_still_run(self):
        (self.folder / "broken.obj").write_text(CORNERS + "f 1 2 9\n")
        (self.folder / "sound.obj").write_text(PYRAMID)
        process = self.bench("--folder", self.folder, "--rows", "faces")
        self.assertEqual(process.returncode, 1)
        self.assertRegex(process.stdout, "FAILED .*broken.obj")
        self.assertEqual(list(self.rows()["faces.1t"]["cases"]), ["sound.obj"])

    def test_a_format_that_is_only_read_is_timed_too(self):
        (self.folder / "triangle.x3d").write_text(TRIANGLE_X3D)
        self.bench("--folder", self.folder, "--rows", "faces.1t")
        self.assertEqual(list(self.rows()["faces.1t"]["cases"]), ["triangle.x3d"])

    def test_a_mesh_that_defeats_the_yardstick_is_skipped(self):
        (self.folder / "tiny.obj").write_text("v 0 0 0\nv 1e-12 0 0\nv 0 1e-12 0\nf 1 2 3\n")
        process = self.bench("--folder", self.folder, "--rows", "plan.(area|vs_sse).1t")
        self.assertEqual(process.returncode, 0, process.stdout)
        self.assertRegex(process.stdout, "Skipped .*tiny.obj and 1 more: the yardstick.*scale")

    def test_every_row_has_a_sample_mesh(self):
        def cases(*arguments):
            command = [str(EXECUTABLE), "--benchmark_list_tests", *arguments]
            return subprocess.check_output(command, text=True).split()

        rows = {case.split("/")[0] for case in cases()}
        self.assertIn("tangents.plan.1t", rows)
        self.assertEqual({case.split("/")[0] for case in cases("--sample")}, rows)


class TwoLibraries(InFolder):
    def compare(self, new, *arguments):
        """Whether --against passes, and what it prints."""
        with mock.patch("sys.argv", ["bench", "--check", f"--output={self.folder}", *arguments]):
            options = driver.parse_options()
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            return driver.run_comparison(EXECUTABLE, new, LIBRARY, options), printed.getvalue()

    def test_a_failed_case_fails_the_comparison(self):
        passed, printed = self.compare(WRONG_LIBRARY, "--rows=no_workspace.1t")
        self.assertFalse(passed)
        self.assertIn("FAILED once.no_workspace.1t/armadillo", printed)

    def test_an_unreadable_file_is_not_compared(self):
        (self.folder / "broken.obj").write_text(CORNERS + "f 1 2 9\n")
        sampler = self.sampler(LIBRARY, LIBRARY)
        self.assertEqual(len(sampler(None)), 2)
        self.assertIn("broken.obj", sampler.skipped["plan.area.1t/broken.obj"])

    def test_every_row_calls_the_library_that_it_is_given(self):
        arguments = ["--check", "--sample", "--threads=1", f"--library={WRONG_LIBRARY}"]
        self.assertEqual(measure(EXECUTABLE, arguments).rows, [])

    def sampler(self, new, old):
        (self.folder / AWKWARD_NAME).write_text(PYRAMID)
        rows = "--rows=(plan.area|vs_sse|no_workspace).1t"
        return ProcessSampler(EXECUTABLE, new, old, ["--check", rows, f"--folder={self.folder}"])

    def test_each_job_runs_once_and_a_suspect_can_run_alone(self):
        sampler = self.sampler(LIBRARY, LIBRARY)
        names = [f"plan.area.1t/{AWKWARD_NAME}", f"once.no_workspace.1t/{AWKWARD_NAME}"]
        self.assertEqual(list(sampler(None)), names)
        self.assertEqual(list(sampler(names[:1])), names[:1])

    def test_wrong_results_from_the_new_revision_are_an_error(self):
        sampler = self.sampler(WRONG_LIBRARY, LIBRARY)
        for _ in "in either order", "of loading":
            self.assertRaisesRegex(BenchError, "one_shot: 5 of 5 normals", sampler, None)

    def test_what_the_old_revision_lacks_or_gets_wrong_is_left_out(self):
        sampler = self.sampler(LIBRARY, WRONG_LIBRARY)
        self.assertEqual(sampler(None), {})
        self.assertRegex(" ".join(sampler.skipped.values()), "no nrm_plan_create.*baseline: 5 of 5")


class Figures(unittest.TestCase):
    def test_floors_and_ceilings_apply_to_the_mean_and_to_each_mesh(self):
        cases = {"a": Case(2, 1, 1, {}), "b": Case(8, 1, 1, {})}
        for figure, mean, each, met in [
            ("speedup", 3.9, 2, True),
            ("speedup", 4.1, None, False),
            ("speedup", 3.9, 2.5, False),
            ("cost", 4.1, 8, True),
            ("cost", None, 7, False),
            ("cost", None, None, None),
        ]:
            self.assertIs(Row("row", 1, figure, "ours", "theirs", mean, each, cases).met, met)

    def test_a_plan_above_its_ceiling_of_bytes_misses_the_target(self):
        for kept, met in (32, True), (32.1, False):
            cases = {"a": Case(1, 1, 1, {}, {"plan": kept})}
            self.assertIs(Row("row", 1, "cost", "creation", "textbook", None, 30, cases).met, met)

    def test_meshes_that_share_a_panel_differ_in_colour(self):
        colours = colours_of([list("abcdefgh"), list("xya")])
        for panel in "abcdefgh", "xya":
            self.assertEqual(len({colours[mesh] for mesh in panel}), len(panel))

    def test_payback(self):
        case = Case(1, 1, 1, {"creation": 60, "plan": 1, "textbook": 4, "one_shot": 0.9})
        self.assertEqual(payback(case, "textbook"), 20)
        self.assertIsNone(payback(case, "one_shot"))
