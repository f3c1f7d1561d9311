"""Throughput of a batch against its number of workers, and its memory against its length."""

import argparse
import contextlib
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.browsers import COMMAND
from tests.support.endpoint import FINISHED, Endpoint
from tests.support.web import Web


def batch(tasks, workers, steps, reply_seconds):
    """Seconds for the whole command, and samples of (tasks done, megabytes of all its processes)."""
    with Web() as web, Endpoint() as endpoint, tempfile.TemporaryDirectory() as folder:

        def reply(request):
            endpoint.requests.clear()
            time.sleep(reply_seconds)
            return FINISHED if request.raw.count('"assistant"') >= steps - 1 else "Action: click(start_box='(332,217)')"

        web.pages["/"], endpoint.otherwise = (
            "<button class=red onclick='n.textContent++'></button><h1 id=n>0</h1>",
            reply,
        )
        rows, results = Path(folder, "rows.csv"), Path(folder, "out/results.jsonl")
        rows.write_text("task,url\n" + f"Count.,{web.url}\n" * tasks)
        command = [*COMMAND, "batch", rows, "--workers", str(workers), "--output", results.parent, *endpoint.flags()]
        started, samples = time.monotonic(), []
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(3)
            with contextlib.suppress(psutil.Error, OSError):
                memory = 0
                for each in (process, *process.children(recursive=True)):
                    with contextlib.suppress(psutil.Error):
                        memory += each.memory_full_info().pss
                samples.append((results.read_bytes().count(b"\n"), memory / 1e6))
        assert results.read_text().count('"status":"finished"') == tasks, "not all tasks finished"
        return time.monotonic() - started, samples


def throughput():
    one, (many, samples) = 2 / batch(2, 1, 10, 3)[0], batch(32, 16, 10, 3)
    memory = statistics.median(megabytes for _, megabytes in samples)
    print(
        f"1 worker: {one * 60:.2f} tasks a minute; 16 workers: {32 / many * 60:.1f}; "
        f"ratio {32 / many / one:.1f}; {memory / 16:.0f} MB a task"
    )


def memory():
    seconds, samples = batch(2000, 8, 2, 0)
    print(f"2000 tasks in {seconds:.0f} s")
    for low, high in ((50, 150), (400, 600), (900, 1100), (1780, 1980)):
        median = statistics.median(megabytes for done, megabytes in samples if low <= done <= high)
        print(f"tasks {low}-{high}, 8 at a time: {median:.0f} MB, {median / 8:.0f} MB a task")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["throughput", "memory"])
    {"throughput": throughput, "memory": memory}[parser.parse_args().part]()
