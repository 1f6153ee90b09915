"""OpenCV's CSRT beside `wideberth track`, on trials built from the clips in $WIDEBERTH_DATA/video.

Each clip is scored with the least confidence that did best on the other clips. With --speed, the
frame rates on the clips as recorded are printed instead.

Needs opencv-contrib-python-headless and ffmpeg. CSRT's boxes are cached in target/csrt.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from video_trials import TRIALS, Clip, Floats, Frame, Picture, decode, footage, labels

TARGET = Path(__file__).resolve().parents[1] / "target"
BINARY = TARGET / "release" / "wideberth"
THRESHOLDS = [0.3, 0.4, 0.5]
# A threshold is chosen for its AUC among those that are silently wrong no more often than this.
WRONG_ALLOWED = 0.01


@dataclass
class Result:
    """A box a frame, whether each was reported as tracked, and the frames tracked a second."""

    boxes: Floats
    tracked: NDArray[np.bool_]
    rate: float

    def figures(self, truth: Floats) -> list[float]:
        """AUC over the frames that hold the object, and the share of all that are silently wrong."""
        present, truth = ~np.isnan(truth[:, 0]), np.nan_to_num(truth)
        low = np.maximum(self.boxes[:, :2], truth[:, :2])
        high = np.minimum(self.boxes[:, :2] + self.boxes[:, 2:], truth[:, :2] + truth[:, 2:])
        shared = np.clip(high - low, 0, None).prod(axis=1)
        union = self.boxes[:, 2:].prod(axis=1) + truth[:, 2:].prod(axis=1) - shared
        overlap = np.where(self.tracked[present], shared[present] / union[present], 0)
        auc = np.mean(overlap[:, None] > np.linspace(0, 1, 21))
        return [float(auc), float(np.mean(self.tracked & (shared == 0)))]


def csrt(pictures: Iterable[Picture], first: Floats) -> Result:
    tracker, pictures = cv2.TrackerCSRT.create(), iter(pictures)
    tracker.init(next(pictures), [round(part) for part in first])
    updates, spent = [], 0.0
    for picture in pictures:
        before = time.perf_counter()
        updates.append(tracker.update(picture))
        spent += time.perf_counter() - before
    boxes = np.array([first, *(box for _, box in updates)])
    return Result(boxes, np.array([True, *(found for found, _ in updates)]), len(updates) / spent)


def cached_csrt(frames: list[Frame], checksum: int) -> Result:
    path = TARGET / "csrt" / f"{cv2.__version__}-{checksum:08x}.npz"
    if not path.exists():
        result = csrt((picture for picture, _ in frames), frames[0][1])
        path.parent.mkdir(exist_ok=True)
        np.savez(path, boxes=result.boxes, tracked=result.tracked, rate=result.rate)
    return Result(**np.load(path))


def wideberth(clip: Path, first: Floats, *options: str) -> Result:
    command = [str(BINARY), "track", str(clip), "--box", ",".join(map(str, first)), *options]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    rows = np.array([line.split(",") for line in done.stdout.splitlines()[1:]])
    rate = float(re.findall(r"(\d+) frames/s", done.stderr)[0])
    return Result(rows[:, 1:5].astype(float), rows[:, 5] == "tracking", rate)


def write_video(path: Path, frames: list[Frame]) -> int:
    """Writes the frames without compression, and returns a checksum of them and the first box."""
    height, width = frames[0][0].shape[:2]
    checksum = zlib.crc32(frames[0][1].tobytes())
    with path.open("wb") as video:
        video.write(f"YUV4MPEG2 W{width} H{height} F30:1\n".encode())
        for picture, _ in frames:
            planes = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420).tobytes()
            video.writelines([b"FRAME\n", planes])
            checksum = zlib.crc32(planes, checksum)
    return checksum


def measure(frames: list[Frame]) -> list[list[float]]:
    """The figures of wideberth at each threshold, and last those of CSRT."""
    truth = np.array([box for _, box in frames])
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "trial.y4m"
        checksum = write_video(path, frames)
        results = [wideberth(path, truth[0], f"--min-confidence={least}") for least in THRESHOLDS]
    return [result.figures(truth) for result in [*results, cached_csrt(frames, checksum)]]


def best_threshold(figures: Floats) -> int:
    """The index of the best threshold, from figures by clip, trial and tracker."""
    auc, wrong = figures.mean(axis=(0, 1))[:-1].T
    allowed = wrong <= max(WRONG_ALLOWED, wrong.min())
    return int(np.argmax(np.where(allowed, auc, -1)))


def print_table(heading: str, names: Iterable[str], figures: Floats) -> None:
    """A row for each name, from figures by row and tracker."""
    print(f"| {heading}: wideberth / CSRT | AUC | Silently wrong |\n|---|---|---|")
    for name, (ours, theirs) in zip(names, figures, strict=True):
        print(f"| {name} | {ours[0]:.3f} / {theirs[0]:.3f} | {ours[1]:.1%} / {theirs[1]:.1%} |")
    print()


def accuracy(folders: list[Path]) -> None:
    clips = [Clip.load(folder) for folder in folders]
    by_clip = []
    for clip in clips:
        others = [other for other in clips if other is not clip]
        by_clip.append([measure(list(trial(clip, others))) for trial in TRIALS.values()])
    figures = np.array(by_clip)

    chosen = [best_threshold(np.delete(figures, left, axis=0)) for left in range(len(clips))]
    left_out = np.array([own[:, [best, -1]] for own, best in zip(figures, chosen, strict=True)])
    by_trial = left_out.mean(axis=0)
    print_table("Trial", [*TRIALS, "all"], np.array([*by_trial, by_trial.mean(axis=0)]))
    names = [f"{it.name}, at {THRESHOLDS[best]}" for it, best in zip(folders, chosen, strict=True)]
    print_table("Clip left out", names, left_out.mean(axis=1))
    *ours, theirs = figures.mean(axis=(0, 1))
    print_table("Threshold", map(str, THRESHOLDS), np.array([[each, theirs] for each in ours]))


def speed(folders: list[Path]) -> None:
    print("| Frames a second, wideberth / CSRT | Tracking alone | With start-up and decoding |")
    print("|---|---|---|")
    rates = []
    for folder in folders:
        first = labels(folder)[0]
        start = time.perf_counter()
        ours = wideberth(footage(folder), first)
        middle = time.perf_counter()
        theirs = csrt(decode(footage(folder)), first)
        whole = len(ours.boxes) / np.diff([start, middle, time.perf_counter()])
        rates.append([ours.rate, theirs.rate, *whole])
    names = [*(folder.name for folder in folders), "Median"]
    for name, row in zip(names, [*rates, np.median(rates, axis=0)], strict=True):
        print("| {} | {:,.0f} / {:,.0f} | {:,.0f} / {:,.0f} |".format(name, *row))


def main() -> None:
    cv2.setNumThreads(1)
    folders = sorted((Path(os.environ["WIDEBERTH_DATA"]) / "video").iterdir())
    (speed if "--speed" in sys.argv else accuracy)(folders)


if __name__ == "__main__":
    main()
