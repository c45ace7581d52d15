"""Writes device-code fixtures that Debian's tools cannot: no SYCL compiler, and an old ocloc.

  offload.py wrap [OPTIONS] IMAGE...   assembly laid out as the SYCL offload wrapper does it
  offload.py zebin KEY=VALUE...        a zebin with headers and metadata, but no instructions
  offload.py fat NAME=FILE...          a fat binary

An IMAGE is "FILE[,KEY=VALUE...]", with the keys target, kernels (joined by +), aspects (joined by
+), options, compile_target and copies. To lie, it may set listed (the size in .tgtimg), start (its
address there) and end (its end in the descriptor); the last two count from the image's start.
"""

import argparse
import struct
import sys
from pathlib import Path

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def listed_size(data: bytes) -> int:
    """For a zstd frame the wrapper lists the size unpacked, which the frame's header has."""
    if not data.startswith(ZSTD_MAGIC):
        return len(data)
    single_segment = data[4] >> 5 & 1
    width = (single_segment, 2, 4, 8)[data[4] >> 6]
    start = 6 - single_segment
    return int.from_bytes(data[start : start + width], "little") + (256 if width == 2 else 0)


class Wrapper:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.lines: list[str] = []
        self.count = 0

    def place(self, section: str, flags: str, *content: str) -> str:
        """Returns the label of the content; the same with _end follows it."""
        self.count += 1
        label = f".Litem{self.count}"
        self.lines += [f'.section {section},"{flags}"', ".balign 16", f"{label}:"]
        self.lines += [*content, f"{label}_end:"]
        return label

    def text(self, text: str) -> str:
        return self.place(".rodata", "a", f'.asciz "{text}"')

    def table(self, rows: list[str]) -> str:
        section = (".rodata", "a") if self.options.fixed else (".data.rel.ro", "aw")
        label = self.place(*section, *rows)
        return f"{label}, {label}_end"

    def byte_property(self, name: str, value: bytes) -> str:
        content = struct.pack("<Q", 8 * len(value)) + value
        label = self.place(".rodata", "a", ".byte " + ",".join(map(str, content)))
        return f".quad {self.text(name)}, {label}, 2, {len(content)}"

    def properties(self, image: dict[str, str]) -> str:
        aspects = b"".join(struct.pack("<I", int(n)) for n in image["aspects"].split("+") if n)
        rows = [self.byte_property("aspects", aspects)]
        if "compile_target" in image:
            rows.append(self.byte_property("compile_target", image["compile_target"].encode()))
        return self.table([f".quad {self.text('SYCL/device requirements')}, {self.table(rows)}"])

    def entry(self, name: str) -> str:
        if self.options.versioned_entries:
            return f".quad 0, 0x80001, 0, {self.text(name)}, 0, 0, 0"
        return f".quad 0, {self.text(name)}, 0, 0"

    def add(self, image: dict[str, str], size: int, suffix: str) -> None:
        version = self.options.version
        section = self.options.section or f"__CLANG_OFFLOAD_BUNDLE__sycl-{image['target']}"
        code = self.place(f'"{section}"', "a", f'.incbin "{image["file"]}"')
        if not self.options.no_table:
            row = f".quad {code} + {image.get('start', 0)}, {image.get('listed', size)}"
            self.place(".tgtimg", "aw", row)
        if self.options.no_descriptors:
            return
        names = [name + suffix for name in image["kernels"].split("+") if name]
        texts = [self.text(text) for text in (image["target"], image["options"], "")]
        end = f"{code} + {image['end']}" if "end" in image else f"{code}_end"
        ranges = ["0, 0"] if version < 3 else []
        ranges += [f"{code}, {end}", self.table(list(map(self.entry, names)))]
        ranges.append(self.properties(image))
        pointers = ", ".join(texts + ranges)
        self.table([f".short {version}", ".byte 4, 0, 0, 0, 0, 0", f".quad {pointers}"])


def wrap(arguments: list[str]) -> bytes:
    parser = argparse.ArgumentParser()
    parser.add_argument("--version", type=int, default=2)
    parser.add_argument("--section")
    for flag in ("--no-table", "--no-descriptors", "--versioned-entries", "--fixed"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("images", nargs="+")
    wrapper = Wrapper(parser.parse_args(arguments))
    for words in wrapper.options.images:
        image = {"target": "spir64_gen", "kernels": "", "aspects": "", "options": "", "copies": "1"}
        image.update(settings(f"file={words}".split(",")))
        size = listed_size(Path(image["file"]).read_bytes())
        for copy in range(int(image["copies"])):
            wrapper.add(image, size, str(copy or ""))
    return "\n".join([*wrapper.lines, '.section .note.GNU-stack,""', ""]).encode()


def settings(words: list[str]) -> dict[str, str]:
    return {key: value for key, _, value in (word.partition("=") for word in words)}


def note(kind: int, value: bytes) -> bytes:
    return struct.pack("<III", 8, len(value), kind) + b"IntelGT\0" + value + bytes(-len(value) % 4)


def elf(kind: int, machine: int, sections: list[tuple[str, int, bytes]]) -> bytes:
    names = b"\0" + b"".join(name.encode() + b"\0" for name, _, _ in sections) + b".strtab\0"
    body, headers = b"", bytes(64)
    for name, section_type, content in [*sections, (".strtab", 3, names)]:
        place = names.index(name.encode() + b"\0")
        headers += struct.pack("<II16xQQ24x", place, section_type, 64 + len(body), len(content))
        body += content + bytes(-len(content) % 8)
    count = len(sections) + 2
    fields = (kind, machine, 1, 0, 0, 64 + len(body), 0, 64, 0, 0, 64, count, count - 1)
    return b"\x7fELF\2\1\1" + bytes(9) + struct.pack("<HHIQQQIHHHHHH", *fields) + body + headers


def zebin(arguments: list[str]) -> bytes:
    """Keys: config (such as 20.1.0), product, core, metadata, version, options, ir, text."""
    given = settings(arguments)
    notes = note(4, given.get("version", "1.70").encode() + b"\0")
    for kind, key in enumerate(("product", "core", "metadata"), start=1):
        notes += note(kind, struct.pack("<I", int(given.get(key, "0"), 0)))
    if "config" in given:
        architecture, release, revision = map(int, given["config"].split("."))
        notes += note(6, struct.pack("<I", architecture << 22 | release << 14 | revision))
    sections = [
        (".note.intelgt.compat", 7, notes),
        (".ze_info", 0xFF000011, b"---\nkernels:\n  - name:            scale\n...\n"),
        (".misc.buildOptions", 0xFF000014, given.get("options", "").encode()),
    ]
    for key, name, section_type in (("ir", ".spv", 0xFF000009), ("text", ".text.scale", 1)):
        if key in given:
            sections.append((name, section_type, Path(given[key]).read_bytes()))
    return elf(1, 205, sections)


def fat(arguments: list[str]) -> bytes:
    """The member generic_ir is given as SPIR-V."""
    archive = b"!<arch>\n"
    for name, path in settings(arguments).items():
        content = Path(path).read_bytes()
        if name == "generic_ir":
            content = elf(0xFF02, 0, [("SPIRV Object", 0xFF000009, content)])
        header = f"{name + '/':16}{0:<12}{0:<6}{0:<6}{644:<8}{len(content):<10}`\n"
        archive += header.encode() + content + bytes(len(content) % 2)
    return archive


if __name__ == "__main__":
    sys.stdout.buffer.write({"wrap": wrap, "zebin": zebin, "fat": fat}[sys.argv[1]](sys.argv[2:]))
