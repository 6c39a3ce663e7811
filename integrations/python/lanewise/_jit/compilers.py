"""The system's C++ compiler for the CPU, and NVRTC for a GPU."""

import os
import platform
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from .. import _core

HEADERS = Path(_core.__file__).with_name("include")


class Compiler(Protocol):
    @property
    def target(self) -> str:
        """All that the result depends on, beside the source and our headers."""

    def compile(self, source: str, output: Path) -> None:
        """The folder of `output` is the call's own."""


@dataclass(frozen=True)
class HostCompiler:
    headers: Path = HEADERS
    optimisation: int = 2

    @property
    def _flags(self) -> list[str]:
        return [
            "-std=c++20",
            f"-O{self.optimisation}",
            "-ffp-contract=fast",
            "-fno-math-errno",
            "-shared",
            "-fPIC",
            "-fvisibility=hidden",
            "-w",
            *_core.vector_flags(),
        ]

    @property
    def target(self) -> str:
        return " ".join([platform.machine(), *self._flags])

    def compile(self, source: str, output: Path) -> None:
        command = shlex.split(os.environ.get("CXX", "")) or ["c++"]
        if shutil.which(command[0]) is None:
            raise RuntimeError(
                f"Lanewise needs a C++20 compiler for this, but {command[0]!r} was not found. Install one, for "
                "example with `apt install g++` or `conda install gxx`, or name yours in the variable CXX"
            )
        file = output.with_suffix(".cpp")
        file.write_text(source)
        arguments = [*command, *self._flags, f"-I{self.headers}", str(file), "-o", str(output)]
        result = subprocess.run(arguments, capture_output=True, text=True, errors="replace", check=False)
        if result.returncode != 0:
            raise RuntimeError(
                f"{command[0]} failed with status {result.returncode}. Lanewise needs GCC 11 or later, or a Clang as "
                f"recent, which the variable CXX can name.\n{result.stderr[:4000]}"
            )


@dataclass(frozen=True)
class Nvrtc:
    architecture: int

    @property
    def target(self) -> str:
        return f"sm_{self.architecture}"

    def compile(self, source: str, output: Path) -> None:
        try:
            from cuda.core import Program, ProgramOptions
        except ImportError as error:
            raise RuntimeError(
                "Lanewise compiles a model for a GPU with NVRTC: pip install 'cuda-core[cu13]', or [cu12] for CUDA 12"
            ) from error
        options = ProgramOptions(
            arch=self.target,
            std="c++20",
            include_path=str(HEADERS),
            device_as_default_execution_space=True,
            split_compile=0,
        )
        output.write_bytes(bytes(Program(source, "c++", options).compile("cubin").code))


def compiler_for(device: _core.Device, optimisation: int) -> Compiler:
    return HostCompiler(optimisation=optimisation) if device.gpu < 0 else Nvrtc(_core.architecture(device.gpu))
