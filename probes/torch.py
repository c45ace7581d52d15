"""The torch probe, run by the user's interpreter: python -c THIS REQUEST.

REQUEST is JSON: the "variants" to run, the "kind" of device (cpu or xpu), and what is known of
the GPU. Descriptor 3 gets a JSON line before each step and after each variant. The first failure
ends the process, since a lost device would fail all that follows; the parent starts another.
"""

from __future__ import annotations

import faulthandler
import importlib
import importlib.util
import json
import os
import struct
import sys
import time
import traceback
import uuid
import warnings
from typing import Any, Callable

JOURNAL = 3
POISON = -12345.0
# Around the 65,536-element chunks into which the foreach kernels cut a tensor.
PARAMETER_SIZES = (1, 7, 512, 4099, 65535, 65536, 65537)
OPTIMIZER_STEPS = 3
SELECTORS = ("ZE_AFFINITY_MASK", "ONEAPI_DEVICE_SELECTOR", "SYCL_DEVICE_FILTER")


class Failure(Exception):
    """A finding of the probe itself, as opposed to an error that PyTorch raised."""

    def __init__(self, detail: str, status: str = "fail", outcome: str | None = None) -> None:
        super().__init__(detail)
        self.status = status
        self.outcome = outcome


def send(**fields: object) -> None:
    os.write(JOURNAL, (json.dumps(fields) + "\n").encode())


def step(name: str) -> None:
    # Any first use may compile kernels, so every step gets a build's longer deadline.
    send(step=name, stage="build")


def error_text(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".strip()[:4000]


def values(tensor: Any) -> list[float]:
    return list(tensor.detach().to("cpu").double().flatten().tolist())


def expect(what: str, got: list[float], wanted: list[float], tolerance: float) -> None:
    if len(got) != len(wanted):
        raise Failure(f"{what}: {len(got)} values, not {len(wanted)}", outcome="wrong-values")
    if all(value == POISON for value in got):
        raise Failure(f"{what}: nothing was written", outcome="no-effect")
    for index, (value, reference) in enumerate(zip(got, wanted)):
        if not abs(value - reference) <= tolerance:
            raise Failure(
                f"{what}: element {index} is {value:.6g}, and {reference:.6g} on the CPU in FP64",
                outcome="wrong-values",
            )


def pci_address(properties: Any) -> str | None:
    """Intel's driver builds a GPU's UUID from its ids and its PCI address."""
    try:
        identity = uuid.UUID(str(properties.uuid)).bytes
    except (AttributeError, ValueError):
        return None
    return "%04x:%02x:%02x.%x" % struct.unpack_from("<HBBB", identity, 6)


class Probe:
    def __init__(self, request: dict[str, Any]) -> None:
        self.request = request
        self.kind: str = request["kind"]
        self.device = self.kind
        self.has_fp64 = bool(request.get("fp64", True))
        self.torch: Any = None

    def load(self) -> str:
        step("import torch")
        self.torch = importlib.import_module("torch")
        self.torch.manual_seed(0)
        return f"torch {self.torch.__version__}"

    def gpu_is_available(self) -> bool:
        step("torch.xpu.is_available")
        return hasattr(self.torch, "xpu") and bool(self.torch.xpu.is_available())

    def why_no_gpu(self) -> str:
        reasons = ["torch.xpu.is_available() is False"]
        step("torch.zeros")
        try:
            self.torch.zeros(1, device="xpu")
        except Exception as error:
            reasons.append(error_text(error))
        reasons += [f"{name}={os.environ[name]}" for name in SELECTORS if name in os.environ]
        return "; ".join(reasons)

    def choose_gpu(self, gpus: list[Any]) -> int:
        """PyTorch numbers GPUs in its own way, and leaves out an iGPU beside a card."""
        request = self.request
        for index, gpu in enumerate(gpus):
            if request.get("id") and pci_address(gpu) == request["id"]:
                return index
        if request.get("gpu_count", 1) <= 1:
            return 0
        alike = [
            index
            for index, gpu in enumerate(gpus)
            if gpu.name == request.get("name")
            or "8086:%04x" % getattr(gpu, "device_id", 0) == request.get("pci_id")
        ]
        if request["twins_before"] < len(alike):
            return alike[int(request["twins_before"])]
        names = ", ".join(gpu.name for gpu in gpus)
        raise Failure(f"PyTorch does not use this GPU; it lists {names}", status="unsupported")

    def find_device(self) -> str:
        if self.kind == "cpu":
            return "cpu"
        extension = "intel_extension_for_pytorch"
        if not self.gpu_is_available() and importlib.util.find_spec(extension):
            step(f"import {extension}")
            importlib.import_module(extension)
        if not self.gpu_is_available():
            raise Failure(self.why_no_gpu())
        step("torch.xpu.get_device_properties")
        xpu = self.torch.xpu
        gpus = [xpu.get_device_properties(index) for index in range(xpu.device_count())]
        index = self.choose_gpu(gpus)
        self.device = f"xpu:{index}"
        self.has_fp64 &= bool(getattr(gpus[index], "has_fp64", True))
        xpu.set_device(index)
        return f"{self.device}, {gpus[index].name}"

    def factors(self) -> tuple[Any, Any, list[float]]:
        """Two matrices on the device, and their product from the CPU."""
        step("Tensor.to")
        left, right = self.torch.randn(96, 64), self.torch.randn(64, 80)
        product = values(self.torch.matmul(left.double(), right.double()))
        return left.to(self.device), right.to(self.device), product

    def matmul(self) -> str:
        left, right, wanted = self.factors()
        product = self.torch.full((96, 80), POISON).to(self.device)
        step("torch.matmul")
        self.torch.matmul(left, right, out=product)
        # Wide enough for TF32, which a user may have asked oneDNN for.
        expect("matmul", values(product), wanted, 0.05)
        return "a matrix product agrees with the CPU"

    def optimize(self, place: Callable[[Any], Any], name: str, **mode: bool) -> list[float]:
        step(name)
        self.torch.manual_seed(1)
        tensors = [place(self.torch.randn(size)).requires_grad_() for size in PARAMETER_SIZES]
        optimizer = self.torch.optim.AdamW(tensors, lr=0.01, weight_decay=0.1, **mode)
        for _ in range(OPTIMIZER_STEPS):
            for tensor, size in zip(tensors, PARAMETER_SIZES):
                tensor.grad = place(self.torch.randn(size))
            step(name)
            optimizer.step()
        return [value for tensor in tensors for value in values(tensor)]

    def adamw(self, **mode: bool) -> str:
        name = "AdamW(%s).step" % ", ".join(f"{key}={value}" for key, value in mode.items())
        wanted = self.optimize(lambda tensor: tensor.double(), "AdamW on the CPU", foreach=False)
        got = self.optimize(lambda tensor: tensor.to(self.device), name, **mode)
        expect(name, got, wanted, 1e-4)
        return f"{OPTIMIZER_STEPS} steps agree with the CPU"

    def fused(self) -> str:
        try:
            return self.adamw(fused=True)
        except (RuntimeError, TypeError) as error:
            text = error_text(error)
            absent = any(mark in text for mark in ("fused=True", "'fused'", "NotImplementedError"))
            # The fused kernel computes in doubles; launching a poisoned one is an invalid argument.
            refused = any(mark in text for mark in ("fp64", "Double", "INVALID_ARGUMENT"))
            if absent or (refused and not self.has_fp64):
                raise Failure(text, status="unsupported") from error
            raise

    def autocast(self) -> str:
        torch = self.torch
        if self.kind == "xpu" and not getattr(torch.xpu, "is_bf16_supported", lambda: True)():
            raise Failure("PyTorch says that this GPU has no bfloat16", status="unsupported")
        left, right, wanted = self.factors()
        step("torch.autocast")
        with torch.autocast(self.kind, dtype=torch.bfloat16):
            product = torch.matmul(left, right)
        if product.dtype != torch.bfloat16:
            raise Failure(f"autocast left the product as {product.dtype}", status="unsupported")
        expect("bfloat16 matmul", values(product), wanted, 0.5)
        return "a bfloat16 product agrees with the CPU"

    def compile(self) -> str:
        def function(tensor: Any) -> Any:
            return (tensor.sin() * tensor).tanh()

        if not hasattr(self.torch, "compile"):
            raise Failure("this PyTorch has no torch.compile", status="unsupported")
        step("torch.compile")
        source = self.torch.randn(4099)
        got = self.torch.compile(function, fullgraph=True)(source.to(self.device))
        expect("torch.compile", values(got), values(function(source.double())), 1e-3)
        return "a compiled function agrees with the CPU"


def run_variant(name: str, action: Callable[[], str]) -> str:
    """Reports the variant, and returns its status."""
    started = time.monotonic()
    status, outcome = "pass", None
    try:
        detail = action()
    except Failure as failure:
        status, outcome, detail = failure.status, failure.outcome, str(failure)
    except Exception as error:
        traceback.print_exc()
        status, detail = "fail", error_text(error)
        outcome = "device-lost" if "DEVICE_LOST" in detail else None
    seconds = round(time.monotonic() - started, 3)
    send(variant=name, status=status, outcome=outcome, detail=detail, seconds=seconds)
    return status


def main() -> int:
    faulthandler.enable()
    os.set_inheritable(JOURNAL, False)
    os.environ["TRITON_HOME"] = os.getcwd()
    # PYTHONWARNINGS must neither hide why there is no GPU nor turn a notice into a failure.
    if sys.warnoptions:
        warnings.simplefilter("default")
    request = json.loads(sys.argv.pop())
    probe = Probe(request)
    actions: dict[str, Callable[[], str]] = {
        "import": probe.load,
        "device": probe.find_device,
        "matmul": probe.matmul,
        "single-tensor": lambda: probe.adamw(foreach=False),
        "foreach": lambda: probe.adamw(foreach=True),
        "fused": probe.fused,
        "autocast": probe.autocast,
        "compile": probe.compile,
    }
    for name, action in actions.items():
        needed = name in ("import", "device")
        if needed or name in request["variants"]:
            status = run_variant(name, action)
            if status == "fail" or (needed and status != "pass"):
                return 1
    return 0


if __name__ == "__main__":
    exit_status = main()
    sys.stdout.flush()
    sys.stderr.flush()
    # Shutting a broken runtime down can hang or crash, which would be blamed on the last step.
    os._exit(exit_status)
