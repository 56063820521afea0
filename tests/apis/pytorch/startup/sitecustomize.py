"""Lets PyTorch's autograd thread finish before Python does.

That thread needs the GIL to release the last graph. On a busy machine it may still be waiting when
the interpreter ends, and the process then aborts, traced or not.
"""

import atexit
import time

atexit.register(time.sleep, 0.05)
