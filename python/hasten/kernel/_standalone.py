"""What `hasten kernel run` does once the file is compiled."""

import sys
import traceback
from collections.abc import Mapping
from typing import Any

from hasten.kernel._calls import Run
from hasten.kernel._simulator import Simulator

_STATUS_OF_EXCEPTION = 101


def run(target: str, compiled: Mapping[str, Any], vcd: str) -> int:
    simulator = Simulator(target)
    kernel = Run(simulator, compiled)
    try:
        status = kernel.finish()
    finally:
        simulator.close()
        sys.stdout.flush()
        # The events up to a crash or a Ctrl-C are of use too.
        if vcd:
            simulator.trace.write_vcd(vcd)
    if kernel.exception:
        traceback.print_exception(kernel.exception)
        return _STATUS_OF_EXCEPTION
    return status
