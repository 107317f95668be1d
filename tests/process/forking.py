"""A fork for the processes under test. Importing this does not import acl_cy."""

import os
import traceback


def in_forked_child(job):
    child = os.fork()
    if child == 0:
        try:
            job()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0, "the child failed"
