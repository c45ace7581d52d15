"""As much of PyTorch as the torch probe uses, really computed, with faults on request.

FAKE_TORCH is JSON. "gpus" lists each GPU's properties; null is a build without XPU. "faults" maps
a point (import, matmul, single-tensor, foreach, fused, compile) to segfault, hang, exit, wrong,
skip, or the text of a RuntimeError. Work on the CPU has no faults. FAKE_TORCH_LOG gets the points.
"""

from __future__ import annotations

import contextlib
import json
import math
import os
import signal
import time
from collections.abc import Callable, Iterator
from types import SimpleNamespace

__version__ = "2.8.0+xpu"
bfloat16 = "bfloat16"
SETTINGS = json.loads(os.environ.get("FAKE_TORCH", "{}"))
GPUS = SETTINGS.get("gpus", [{"name": "Fake GPU"}])
state = SimpleNamespace(draws=0, dtype="float32")


def visit(point: str, device: str) -> str | None:
    """Returns the fault if it is one that the caller must carry out."""
    fault: str | None = None if device == "cpu" else SETTINGS.get("faults", {}).get(point)
    with open(os.environ["FAKE_TORCH_LOG"], "a", encoding="utf-8") as log:
        print(point, device, file=log)
    if fault == "segfault":
        os.kill(os.getpid(), signal.SIGSEGV)
    elif fault == "hang":
        time.sleep(3600)
    elif fault == "exit":
        os._exit(0)
    elif fault not in (None, "wrong", "skip"):
        raise RuntimeError(fault)
    return fault


class Tensor:
    def __init__(self, data: list[float], rows: int = 1, device: str = "cpu") -> None:
        self.data, self.rows, self.device, self.dtype = data, rows, device, state.dtype
        self.grad: Tensor | None = None

    def map(self, function: Callable[[float], float]) -> Tensor:
        return Tensor(list(map(function, self.data)), self.rows, self.device)

    def to(self, device: str) -> Tensor:
        return Tensor(self.data[:], self.rows, device)

    def double(self) -> Tensor:
        return self

    detach = flatten = requires_grad_ = double

    def tolist(self) -> list[float]:
        return self.data

    def sin(self) -> Tensor:
        return self.map(math.sin)

    def tanh(self) -> Tensor:
        return self.map(math.tanh)

    def __mul__(self, other: Tensor) -> Tensor:
        return Tensor([a * b for a, b in zip(self.data, other.data)], self.rows, self.device)


def manual_seed(seed: int) -> None:
    state.draws = seed


def randn(rows: int, columns: int | None = None) -> Tensor:
    """Long vectors are cut short, for speed."""
    state.draws += 1
    size = rows * columns if columns else min(rows, 16)
    return Tensor([math.sin(state.draws + index * index) for index in range(size)], rows)


def full(shape: tuple[int, int], value: float) -> Tensor:
    return Tensor([value] * math.prod(shape), shape[0])


def zeros(size: int, device: str) -> Tensor:
    if GPUS is None:
        raise AssertionError("Torch not compiled with XPU enabled")
    if not GPUS:
        raise RuntimeError("No XPU devices are available.")
    return Tensor([0.0] * size, device=device)


def matmul(left: Tensor, right: Tensor, out: Tensor | None = None) -> Tensor:
    fault = visit("matmul", left.device)
    width = len(right.data) // right.rows
    rows = [left.data[at : at + right.rows] for at in range(0, len(left.data), right.rows)]
    columns = [right.data[at::width] for at in range(width)]
    out = out or Tensor([], left.rows, left.device)
    if fault != "skip":
        out.data = [sum(map(float.__mul__, row, column)) for row in rows for column in columns]
        out.data[-1] += fault == "wrong"
    return out


class AdamW:
    """Takes the step that AdamW takes first, every time."""

    def __init__(self, tensors: list[Tensor], lr: float, weight_decay: float, **mode: bool) -> None:
        self.tensors, self.rate, self.keep = tensors, lr, 1 - lr * weight_decay
        self.point = next((name for name, chosen in mode.items() if chosen), "single-tensor")

    def step(self) -> None:
        fault = visit(self.point, self.tensors[0].device)
        for tensor in self.tensors[: -1 if fault == "wrong" else None]:
            assert tensor.grad
            pairs = zip(tensor.data, tensor.grad.data)
            tensor.data = [x * self.keep - math.copysign(self.rate, g) for x, g in pairs]


@contextlib.contextmanager
def autocast(_kind: str, dtype: str) -> Iterator[None]:
    state.dtype = dtype
    yield
    state.dtype = "float32"


def compile(function: Callable[[Tensor], Tensor], **_: bool) -> Callable[[Tensor], Tensor]:
    return lambda tensor: tensor if visit("compile", tensor.device) else function(tensor)


optim = SimpleNamespace(AdamW=AdamW)
xpu = SimpleNamespace(
    is_available=lambda: bool(GPUS),
    device_count=lambda: len(GPUS),
    get_device_properties=lambda index: SimpleNamespace(**GPUS[index]),
    set_device=lambda index: None,
)
visit("import", "host")
