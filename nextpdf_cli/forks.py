"""Open files that a fork must not keep. The caller of the API may fork, as `multiprocessing` does."""

import os

# Add a descriptor once it is open, and take it out before it is closed.
not_for_forks: set[int] = set()


def _let_go() -> None:
    # The number stays taken, since the child may yet reach the code that closes it.
    while not_for_forks:
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, not_for_forks.pop(), inheritable=False)
        os.close(nothing)


os.register_at_fork(after_in_child=_let_go)
