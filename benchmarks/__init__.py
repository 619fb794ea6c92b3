"""One BLAS thread, as the program has: an idle one spins, and that would count as CPU time."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
