"""The statistics of a comparison, on known values and on seeded, simulated machines."""

import math
import random
import unittest

from bench_driver.regression import compare
from bench_driver.results import BenchError
from bench_driver.significance import holm, p_above, student_tail

CASES = [f"case{number}" for number in range(45)]


def machine(seed, truth, noise=0.02, spikes=0.02):
    """A sampler whose processes scatter by `noise`, and now and then are far out."""
    generator = random.Random(seed)

    def sample(names):
        def error():
            return generator.gauss(0, 0.15 if generator.random() < spikes else noise)

        return {name: truth.get(name, 1) * math.exp(error()) for name in sorted(names or CASES)}

    return sample


def judged(verdict, sampler):
    return {name for name, found in compare(sampler, 0.03).items() if found.verdict == verdict}


class Significance(unittest.TestCase):
    def test_tail_at_tabulated_critical_values(self):
        table = [(6.314, 1, 0.05), (6.965, 2, 0.01), (3.365, 5, 0.01), (2.228, 10, 0.025)]
        for t, freedom, tail in [*table, (3.485, 23, 0.001), (0, 7, 0.5)]:
            self.assertAlmostEqual(student_tail(t, freedom) / tail, 1, places=2)
            self.assertAlmostEqual(student_tail(-t, freedom), 1 - tail, places=4)

    def test_p_value_of_samples(self):
        # Mean 2 and standard error 1, so t = 1 on one degree of freedom.
        self.assertAlmostEqual(p_above([1, 3], 1), 0.25)
        self.assertEqual(p_above([2, 2], 1), 0)
        self.assertEqual(p_above([1, 1], 1), 1)

    def test_holm_steps_down_and_stops_at_the_first_failure(self):
        self.assertEqual(holm({"a": 0.01, "b": 0.024, "c": 0.049}, 0.05), {"a", "b", "c"})
        self.assertEqual(holm({"a": 0.01, "b": 0.03, "c": 0.04}, 0.05), {"a"})


class Comparison(unittest.TestCase):
    def test_one_slow_case_among_many_is_named(self):
        found = [judged("slower", machine(seed, {"case7": 1.1})) for seed in range(100)]
        self.assertLessEqual(set().union(*found), {"case7"})
        self.assertGreaterEqual(found.count({"case7"}), 98)

    def test_equal_revisions_pass_however_noisy(self):
        for seed in range(100):
            self.assertEqual(judged("slower", machine(seed, {}, noise=0.1)), set())

    def test_cases_at_the_tolerance_keep_to_the_stated_risk(self):
        truth = dict.fromkeys(CASES, 1.03)
        alarms = sum(bool(judged("slower", machine(seed, truth))) for seed in range(200))
        self.assertLessEqual(alarms, 4)

    def test_a_disturbance_during_screening_is_not_confirmed(self):
        def sample(names):
            return {"case": 1.5 if names is None else 1.0}

        self.assertEqual(judged("same", sample), {"case"})

    def test_a_speed_up_is_not_a_slowdown(self):
        self.assertEqual(judged("faster", machine(0, {"case3": 0.5}, spikes=0)), {"case3"})

    def test_comparing_nothing_is_an_error(self):
        self.assertRaises(BenchError, compare, lambda _: {}, 0.03)
