"""Trains the model of "xpu-doctor bench" in PyTorch, and compares loss curve and speed.

Usage: training_torch.py REPORT
Written from docs/benchmark.md: it shares no code with the program. Exits 1 if the curves differ.
"""

import json
import statistics
import sys
import time
from dataclasses import dataclass

import torch
from torch import Tensor, nn

COMPARED_STEPS = 50
CHECKED_STEPS = 3
TOLERANCE = 1e-4  # of the loss, at every step
WORD = 0xFFFFFFFF
STREAM_PICK, STREAM_LABEL, STREAM_CLASS, STREAM_TENSOR, STREAM_SAMPLE = 1, 2, 3, 16, 1024


@dataclass
class Sizes:
    batch: int
    width: int
    classes: int
    blocks: int
    checked_samples: int
    parameters: int


def mix(word: Tensor) -> Tensor:
    word = (word ^ word >> 16) * 0x7FEB352D & WORD
    word = (word ^ word >> 15) * 0x846CA68B & WORD
    return word ^ word >> 16


def seeded_word(stream: int | Tensor, index: Tensor) -> Tensor:
    return mix(mix(torch.as_tensor(stream)) + index & WORD)


def seeded_uniform(stream: int | Tensor, index: Tensor) -> Tensor:
    return (seeded_word(stream, index) >> 16).double() / 2**15 - 1


def make_batch(sizes: Sizes, step: int, device: torch.device) -> tuple[Tensor, Tensor]:
    first = step * sizes.batch
    samples = first + torch.arange(sizes.batch, device=device)
    if step < CHECKED_STEPS:
        samples = first + seeded_word(STREAM_PICK, samples) % sizes.checked_samples
    labels = seeded_word(STREAM_LABEL, samples) % sizes.classes
    columns = torch.arange(sizes.width, device=device)
    pattern = seeded_uniform(STREAM_CLASS, labels[:, None] * sizes.width + columns)
    noise = seeded_uniform(STREAM_SAMPLE + samples[:, None], columns)
    return (0.5 * pattern + noise).float(), labels


def make_model(sizes: Sizes) -> nn.ModuleList:
    """Each block's residual branch, then the classifier."""
    width, hidden = sizes.width, 4 * sizes.width
    model = nn.ModuleList(
        nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, hidden), nn.GELU(), nn.Linear(hidden, width)
        )
        for _ in range(sizes.blocks)
    )
    model.append(nn.Sequential(nn.LayerNorm(width), nn.Linear(width, sizes.classes)))
    leaves = [part for part in model.modules() if isinstance(part, (nn.LayerNorm, nn.Linear))]
    for position, leaf in enumerate(leaves):
        stream = STREAM_TENSOR + 2 * position
        weight = seeded_uniform(stream, torch.arange(leaf.weight.numel()))
        bias = seeded_uniform(stream + 1, torch.arange(leaf.bias.numel()))
        if isinstance(leaf, nn.Linear):
            bound = leaf.in_features**-0.5
            weight, bias = bound * weight.view(leaf.in_features, -1).T, bound * bias
        else:
            weight, bias = 1 + 0.1 * weight, 0.1 * bias
        leaf.load_state_dict({"weight": weight, "bias": bias})
    assert sum(tensor.numel() for tensor in model.parameters()) == sizes.parameters
    return model


class Training:
    """Plain eager FP32. The batches are made beforehand, which spares PyTorch that work."""

    def __init__(self, sizes: Sizes, device: torch.device) -> None:
        self.model = make_model(sizes).to(device)
        *self.branches, self.classifier = self.model
        self.batches = [make_batch(sizes, step, device) for step in range(COMPARED_STEPS)]
        self.optimiser = torch.optim.AdamW(
            self.model.parameters(), lr=0.128 / sizes.width, weight_decay=0.01, foreach=True
        )

    def step(self, number: int) -> Tensor:
        stream, labels = self.batches[number % len(self.batches)]
        self.optimiser.zero_grad()
        for branch in self.branches:
            stream = stream + branch(stream)
        loss = nn.functional.cross_entropy(self.classifier(stream), labels)
        torch.autograd.backward(loss)
        self.optimiser.step()
        return loss.detach()

    def steps_per_second(self) -> float:
        """The median over rounds that each wait once, as the program's figure is."""
        rates: list[float] = []
        for _ in range(15):
            count = int(rates[-1] * 0.1) + 1 if rates else 1
            start = time.perf_counter()
            losses = [self.step(number) for number in range(count)]
            losses[-1].item()
            rates.append(count / (time.perf_counter() - start))
        return statistics.median(rates[1:])


def same_device(name: str) -> torch.device | None:
    for kind, api in (("cuda", torch.cuda), ("xpu", torch.xpu)):
        for index in range(api.device_count() if api.is_available() else 0):
            if api.get_device_name(index) == name:
                return torch.device(kind, index)
    return None


def main() -> int:
    with open(sys.argv[1], encoding="utf-8") as file:
        report = json.load(file)
    ours = next((entry for entry in report["benchmarks"] if entry.get("verified")), None)
    if not ours:
        sys.exit("training: no device verified the benchmark")
    name = next(device["name"] for device in report["devices"] if device["id"] == ours["device"])
    gpu = same_device(name)
    torch.set_float32_matmul_precision("highest")  # no TF32
    training = Training(Sizes(**ours["model"]), gpu or torch.device("cpu"))

    curve = ours["losses"][:COMPARED_STEPS]
    theirs = [training.step(number).item() for number in range(len(curve))]
    gaps = [abs(own / other - 1) for own, other in zip(curve, theirs)]
    print(f"{ours['preset']} on {name}, against PyTorch {torch.__version__} on {gpu or 'the CPU'}")
    print(
        f"  loss over {len(curve)} steps: {curve[0]:.4f} to {curve[-1]:.4f}; PyTorch "
        f"{theirs[0]:.4f} to {theirs[-1]:.4f}; largest gap {max(gaps):.1e} (allowed {TOLERANCE:.0e})"
    )
    if gpu:
        own, other = ours["steps_per_second"], training.steps_per_second()
        print(f"  steps/s: {own:.4g}; PyTorch {other:.4g}; ratio {own / other:.2f}x (target 0.7x)")
    else:
        print("  speed not compared: that needs a GPU which both programs can use")
    return 0 if all(gap <= TOLERANCE for gap in gaps) else 1


if __name__ == "__main__":
    sys.exit(main())
