"""Bad input gets an error that names the cause, and empty outputs."""

import unittest

import harness
import numpy as np
import pv


def swirl(shape=(8, 8, 8)):
    _, y, x = np.indices(shape, float)
    return np.stack([-y, x, 0 * x], axis=-1)


class BadInput(unittest.TestCase):
    def refused(self, words, data, **properties):
        self.assertIn(words, pv.error_of("VortexFilaments", data, **properties))

    def test_no_vector_array(self):
        self.refused("no vector array", pv.image(pressure=np.ones((8, 8, 8))))

    def test_all_invalid(self):
        self.refused("Every vector is invalid", pv.image(u=swirl() * np.nan))


harness.main()
