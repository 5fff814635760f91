"""Starts Open MPI jobs on this machine alone, and builds C programs on either parallel library."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import Optional, Sequence

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SLAB5_BUILD", ROOT / "build")).resolve()
ENVIRONMENT = {**os.environ, "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
MPIRUN = shlex.split("mpirun --oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo"
                     " --mca mpi_yield_when_idle 1")


def program(name: str) -> Path:
    """One that tests/mpi/meson.build lists."""
    return BUILD / "tests" / "mpi" / name


def job(ranks: int, command: Sequence[object], options: Sequence[str] = ()) -> list[str]:
    """The limit on its time only ends a job that hangs."""
    return ["timeout", "600", *MPIRUN, *options, "-n", str(ranks), *map(str, command)]


def run_job(ranks: int, *command: object, cwd: Optional[Path] = None, options: Sequence[str] = ()) -> str:
    done = subprocess.run(job(ranks, command, options), cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True,
                          stdin=subprocess.DEVNULL)
    if done.returncode != 0:
        raise AssertionError(f"{command} on {ranks} ranks exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def package_flags(*packages: str) -> list[str]:
    return shlex.split(subprocess.check_output(["pkg-config", "--cflags", "--libs", *packages], text=True))


def build_on_both(source: Path, directory: Path) -> dict[str, Path]:
    """Gives the program on Debian's parallel libhdf5, and on slab5."""
    ours = BUILD / "capi" / "mpi"
    libraries = {
        "libhdf5": [*package_flags("hdf5-openmpi"), "-lhdf5_hl"],
        "slab5": [f"-I{ROOT}/capi/include", "-DH5_HAVE_PARALLEL=1", f"-L{ours}", f"-Wl,-rpath,{ours}", "-lhdf5_mpi"],
    }
    for name, flags in libraries.items():
        subprocess.run(["gcc", "-O2", "-Wall", "-Werror", str(source), "-o", str(directory / name), *flags,
                        *package_flags("ompi-c")], check=True)
    return {name: directory / name for name in libraries}
