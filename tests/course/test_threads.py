import os
import subprocess
import sys

PROGRAM = """
import lmcourse, threadpoolctl
from lmcourse.support.threads import use_one_thread
use_one_thread()
print({pool["num_threads"] for pool in threadpoolctl.threadpool_info()} - {1})
"""


def test_numpy_keeps_to_one_thread_though_it_was_loaded_first():
    environment = os.environ | {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    others = subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment, text=True)
    assert others.strip() == "set()"
