import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from derive.prove.calculus.worker import call
from derive.prove.context import TimedOut
from derive.terms.build import ONE, expectation
from derive.terms.sympy_form import to_sympy


def test_threads_share_one_worker_and_get_their_own_answers():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda k: call(pow, k, 2), range(12))) == [k * k for k in range(12)]
    assert call(os.getpid) == call(os.getpid) != os.getpid()


def test_a_call_that_does_not_end_is_stopped_and_the_next_one_works():
    stopped = call(os.getpid)
    with pytest.raises(TimedOut):
        call(time.sleep, 600, seconds=0.01)
    with pytest.raises(ProcessLookupError):
        os.kill(stopped, 0)
    assert call(pow, 2, 3) == 8


def test_no_counterpart_is_no_answer_but_a_fault_is_raised():
    assert call(to_sympy, expectation(ONE)) is None
    with pytest.raises(ZeroDivisionError):
        call(divmod, 1, 0)


@pytest.mark.skipif(os.name != "posix", reason="needs a clock of processor time")
def test_a_call_that_ran_out_of_time_is_not_made_again():
    with pytest.raises(TimedOut):
        call(sum, range(10**12), seconds=0.2)
    worker = call(os.getpid)
    with pytest.raises(TimedOut):
        call(sum, range(10**12), seconds=0.2)
    assert call(os.getpid) == worker
