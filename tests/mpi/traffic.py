#!/usr/bin/env python3
"""Counts what each rank sends for the workloads of traffic.cpp, with Open MPI's monitor of point-to-point messages.

It sees those within collective operations too. Each figure is that of the rank with the most, less what an empty file
takes, which is the first row.
"""

import tempfile
from pathlib import Path

from jobs import program, run_job

RANKS = [2, 4, 8, 16]
WORKLOADS = ["empty", "groups", "rows", "columns", "own_chunks", "shared_chunks", "strings"]


def measure(workload: str, ranks: int) -> tuple[list[tuple[int, int]], int]:
    """Gives the messages and bytes of each rank, and the most memory of any in KiB."""
    with tempfile.TemporaryDirectory() as directory:
        settings = {"enable": "1", "enable_output": "3", "filename": f"{directory}/sent"}
        options = [word for name, value in settings.items() for word in ("--mca", f"pml_monitoring_{name}", value)]
        memory = int(run_job(ranks, program("traffic"), workload, cwd=Path(directory), options=options))
        sent = []
        for rank in range(ranks):
            # "E  0  1  3200 bytes  100 msgs sent"
            rows = [line.split() for line in Path(directory, f"sent.{rank}.prof").read_text().splitlines()]
            peers = [row for row in rows if row[:1] == ["E"]]
            sent.append((sum(int(row[5]) for row in peers), sum(int(row[3]) for row in peers)))
    return sent, memory


def main() -> None:
    print("| Workload |", " | ".join(f"{ranks} ranks" for ranks in RANKS), "|\n|", "--- | " * (len(RANKS) + 1))
    empty = {ranks: ([(0, 0)] * ranks, 0) for ranks in RANKS}
    for workload in WORKLOADS:
        cells = []
        for ranks in RANKS:
            sent, memory = measure(workload, ranks)
            least_sent, least_memory = empty[ranks]
            messages, size = (max(own[at] - least[at] for own, least in zip(sent, least_sent)) for at in (0, 1))
            cells.append(f"{messages}; {size / 1e3:.1f} kB; {(memory - least_memory) / 1024:.0f} MiB")
            if workload == "empty":
                empty[ranks] = sent, memory
        print(f"| {workload} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
