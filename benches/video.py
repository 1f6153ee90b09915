"""OpenCV's CSRT beside `wideberth track` on the clips in $WIDEBERTH_DATA/video.

Needs opencv-contrib-python-headless and ffmpeg. With --reverse, each clip is played backward.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

BINARY = Path(__file__).resolve().parents[1] / "target" / "release" / "wideberth"
Floats = NDArray[np.float64]


@dataclass
class Result:
    """A box a frame, whether each was reported as tracked, and two frame rates."""

    boxes: Floats
    tracked: NDArray[np.bool_]
    rate: float
    rate_with_decoding: float

    def figures(self, truth: Floats) -> list[float]:
        """AUC, the share of frames that are silently wrong, and the two rates."""
        low = np.maximum(self.boxes[:, :2], truth[:, :2])
        high = np.minimum(self.boxes[:, :2] + self.boxes[:, 2:], truth[:, :2] + truth[:, 2:])
        shared = np.clip(high - low, 0, None).prod(axis=1)
        union = self.boxes[:, 2:].prod(axis=1) + truth[:, 2:].prod(axis=1) - shared
        overlap = np.where(self.tracked, shared / union, 0)
        auc = np.mean(overlap[:, None] > np.linspace(0, 1, 21))
        wrong = np.mean(self.tracked & (shared == 0))
        return [float(auc), float(wrong), self.rate, self.rate_with_decoding]


def frames(clip: Path) -> Iterator[Any]:
    if clip.is_dir():
        yield from (cv2.imread(str(path)) for path in sorted(clip.iterdir()))
        return
    video = cv2.VideoCapture(str(clip))
    while (read := video.read())[0]:
        yield read[1]


def csrt(clip: Path, first: Floats) -> Result:
    start = time.perf_counter()
    tracker, pictures = cv2.TrackerCSRT.create(), frames(clip)
    tracker.init(next(pictures), [round(part) for part in first])
    updates, spent = [], 0.0
    for picture in pictures:
        before = time.perf_counter()
        updates.append(tracker.update(picture))
        spent += time.perf_counter() - before
    boxes = np.array([first, *(box for _, box in updates)])
    tracked = np.array([True, *(found for found, _ in updates)])
    return Result(boxes, tracked, len(updates) / spent, len(boxes) / (time.perf_counter() - start))


def wideberth(clip: Path, first: Floats) -> Result:
    start = time.perf_counter()
    command = [str(BINARY), "track", str(clip), "--box", ",".join(map(str, first))]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    spent = time.perf_counter() - start
    rows = np.array([line.split(",") for line in done.stdout.splitlines()[1:]])
    rate = float(re.findall(r"(\d+) frames/s", done.stderr)[0])
    return Result(rows[:, 1:5].astype(float), rows[:, 5] == "tracking", rate, len(rows) / spent)


def measure(folder: Path) -> list[list[float]]:
    truth = np.loadtxt(folder / "gt.csv", delimiter=",", skiprows=1)[:, 1:] - [1, 1, 0, 0]
    clip = folder / "img" if (folder / "img").is_dir() else folder / "video.mp4"
    with tempfile.TemporaryDirectory() as scratch:
        if "--reverse" in sys.argv:
            for number, picture in enumerate(reversed(list(frames(clip)))):
                cv2.imwrite(f"{scratch}/{number:05}.bmp", picture)
            clip, truth = Path(scratch), truth[::-1]
        return [run(clip, truth[0]).figures(truth) for run in (wideberth, csrt)]


def print_row(name: str, figures: Floats) -> None:
    formats = [".3f", ".1%", ".0f", ".0f"]
    pairs = zip(figures.T, formats, strict=True)
    print(f"| {name} |", " | ".join(f"{a:{form}} / {b:{form}}" for (a, b), form in pairs), "|")


def main() -> None:
    cv2.setNumThreads(1)
    print("| wideberth / CSRT | AUC | Silently wrong | Frames/s | With start-up and decoding |")
    print("|---|---|---|---|---|")
    results = []
    for folder in sorted((Path(os.environ["WIDEBERTH_DATA"]) / "video").iterdir()):
        results.append(measure(folder))
        print_row(folder.name, np.array(results[-1]))
    table = np.array(results)
    overall = [table[..., :2].mean(axis=0), np.median(table[..., 2:], axis=0)]
    print_row("mean; median rates", np.hstack(overall))


if __name__ == "__main__":
    main()
