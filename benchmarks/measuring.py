"""Time a call or a process, and name the hardware."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

COMMAND = Path(sys.executable).with_name("ellipsis-bench")


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.peak_bytes / 1e9:.2f} GB"


def timed[T](job: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The fastest time, and the outcome."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        outcome = job()
        times.append(time.perf_counter() - start)
    return min(times), outcome


def process(*command: object, repeats: int = 1) -> Cost:
    """The fastest of some runs. A child's peak memory is never under that of its parent."""
    return min(_run([str(part) for part in command]) for _ in range(repeats))


def _run(command: list[str]) -> Cost:
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors) as child:
            _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{errors.read()}")
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))


def hardware(device: str) -> str:
    import torch

    if device.startswith("cuda"):
        return torch.cuda.get_device_name(device)
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    name = next((line.partition(": ")[2] for line in lines if "model name" in line), "CPU")
    return f"{name}, {torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} threads"
