import threading

import numpy as np
from threadpoolctl import threadpool_limits

from wampimuk.spaces.visual.threads import encode_in_threads


def test_two_cores_encode_at_once_and_keep_the_order():
    both = threading.Barrier(2, timeout=20)

    def encode(part):
        both.wait()
        return 2 * np.array(part)

    with threadpool_limits(2):
        assert encode_in_threads(encode, list(range(7)), 2) == [0, 2, 4, 6, 8, 10, 12]
