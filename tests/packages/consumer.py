"""A user's program, which the tests run in each environment that pip has filled."""

import sys

import numpy as np
import pelwave

assert pelwave.__file__.startswith(sys.prefix), pelwave.__file__
picture = np.random.default_rng(1).integers(0, 256, (48, 64, 3), dtype=np.uint8)
np.testing.assert_array_equal(pelwave.decode(pelwave.encode(picture)), picture, strict=True)
print("the picture comes back")
