"""A node's life as a process."""

import ctypes
import gc
import os
import platform
import signal
import sys
from collections.abc import Callable

import cv2
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from traffic_perception.errors import InputError, describe
from traffic_perception.ros.node import ManagedNode

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


def spin(create: Callable[[], ManagedNode]) -> int:
    """Run a node until it is done or told to stop, and return the exit status."""
    cv2.setNumThreads(1)
    if platform.system() == "Linux" and "CS_GNU_LIBC_VERSION" in os.confstr_names:
        # Keep freed image buffers: faulting fresh pages in for each frame costs more than sending it.
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 32 << 20)
        ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 256 << 20)
    # A flag, not an exception: Ctrl-C under launch arrives twice, and must not land in the middle of a callback.
    stops: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: stops.append(received))
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        print(f"error: bad ROS arguments: {error}", file=sys.stderr)
        return 2
    try:
        node = create()
        gc.freeze()  # or a full collection walks all that was imported, in the middle of some frame
        # EventsExecutor would save an eighth of the CPU, but it is experimental, and Humble lacks it.
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        # Some timer must wake the loop to see a stop. A timeout would too, but it makes a new one for every callback.
        if not any(node.timers):
            node.every(0.5, lambda: None)
        while not stops and not node.done:
            executor.spin_once()
        node.destroy_node()
        return 0
    except (InputError, OSError) as error:
        print(f"error: {describe(error)}", file=sys.stderr)
        return 2
    finally:
        rclpy.try_shutdown()
