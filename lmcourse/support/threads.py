"""Keep numpy and torch to one thread: theirs fight over the cores, and small products only lose."""

import os

ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}


def use_one_thread() -> None:
    from threadpoolctl import threadpool_limits  # here, since an audit on Colab needs no more

    os.environ.update(ONE_THREAD)  # for what is loaded later, and for children
    threadpool_limits(1)  # for numpy, which `import lmcourse` has loaded
