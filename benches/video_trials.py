"""Trials for a tracker, built from labelled clips: occlusions, blank frames and cuts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Picture = NDArray[Any]
# A picture, and the object's left, top, width and height in it, which are NaN if it is absent.
Frame = tuple[Picture, Floats]
ABSENT = np.full(4, np.nan)


@dataclass
class Clip:
    pictures: list[Picture]
    truth: Floats

    @classmethod
    def load(cls, folder: Path) -> "Clip":
        return cls(list(decode(footage(folder))), labels(folder))

    def __len__(self) -> int:
        return len(self.pictures)

    def __getitem__(self, part: slice) -> "Clip":
        return Clip(self.pictures[part], self.truth[part])

    def __iter__(self) -> Iterator[Frame]:
        return zip(self.pictures, self.truth, strict=True)

    def fitted(self, picture: Picture) -> Picture:
        """`picture` at the size of this clip's frames."""
        height, width = self.pictures[0].shape[:2]
        return np.asarray(cv2.resize(picture, (width, height)))


def labels(folder: Path) -> Floats:
    """The boxes in pixels from 0; the files count from 1."""
    return np.asarray(
        np.loadtxt(folder / "gt.csv", delimiter=",", skiprows=1)[:, 1:] - [1, 1, 0, 0]
    )


def footage(folder: Path) -> Path:
    return folder / "img" if (folder / "img").is_dir() else folder / "video.mp4"


def decode(path: Path) -> Iterator[Any]:
    if path.is_dir():
        yield from (cv2.imread(str(image)) for image in sorted(path.iterdir()))
        return
    video = cv2.VideoCapture(str(path))
    while (read := video.read())[0]:
        yield read[1]


def grey(clip: Clip) -> Iterator[Frame]:
    for picture, box in clip:
        yield cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR), box


def behind_strip(clip: Clip, texture: Picture, widths: float, pace: float) -> Iterator[Frame]:
    """An upright strip, `widths` times as wide as the object, hides it two fifths of the way in.

    The strip gains one width on the object's smoothed path in `pace` frames.
    """
    meeting = 2 * len(clip) // 5
    centres = np.pad(clip.truth[:, 0] + clip.truth[:, 2] / 2, 10, "reflect", reflect_type="odd")
    path = np.convolve(centres, np.ones(21) / 21, "valid")
    width = clip.truth[meeting, 2]
    gain = np.copysign(width / pace, path[meeting - 1] - path[meeting + 1])
    strip = clip.fitted(texture)
    strip = strip[:, strip.shape[1] // 3 :][:, : round(widths * width)]
    # Darker edges make it look round.
    strip = (strip * (1 - 0.5 * np.linspace(-1, 1, strip.shape[1]) ** 4)[:, None]).astype(np.uint8)
    for number, (picture, box) in enumerate(clip):
        left = round(path[number] + gain * (number - meeting) - strip.shape[1] / 2)
        start, end = max(left, 0), min(left + strip.shape[1], picture.shape[1])
        shown = picture.copy()
        if start < end:
            shown[:, start:end] = strip[:, start - left : end - left]
        yield shown, box


def concrete() -> Picture:
    return np.random.default_rng(0).normal(150, 8, (180, 320, 1)).repeat(3, 2).astype(np.uint8)


def erased(clip: Clip, count: int) -> Iterator[Frame]:
    """The object is painted out, from its surroundings, for `count` frames."""
    for number, (picture, box) in enumerate(clip):
        if not 0 <= number - len(clip) // 2 < count:
            yield picture, box
            continue
        left, top = np.maximum(box[:2] - 0.15 * box[2:] - 4, 0).astype(int)
        right, bottom = (box[:2] + 1.15 * box[2:] + 4).astype(int)
        shown = picture.copy()
        part = shown[top:bottom, left:right]
        hole = np.zeros(part.shape[:2], np.uint8)
        hole[3:-3, 3:-3] = 1
        part[:] = cv2.inpaint(part, hole, 3, cv2.INPAINT_NS)
        yield shown, ABSENT


def blanked(clip: Clip) -> Iterator[Frame]:
    """Ten frames are black, and later five are snow."""
    black = np.zeros_like(clip.pictures[0])
    random = np.random.default_rng(0)
    for number, (picture, box) in enumerate(clip):
        if 0 <= number - len(clip) // 3 < 10:
            yield black, ABSENT
        elif 0 <= number - 2 * len(clip) // 3 < 5:
            yield clip.fitted(random.integers(0, 256, (180, 320, 3), np.uint8)), ABSENT
        else:
            yield picture, box


def cut(clip: Clip, others: list[Clip], count: int, *, returns: bool) -> Iterator[Frame]:
    """Half way, `count` frames of each other clip follow."""
    yield from clip[: len(clip) // 2]
    for other in others:
        yield from ((clip.fitted(picture), ABSENT) for picture in other.pictures[:count])
    if returns:
        yield from clip[len(clip) // 2 :]


# Each takes a clip and the other clips.
TRIALS: dict[str, Callable[[Clip, list[Clip]], Iterator[Frame]]] = {
    "as recorded": lambda clip, _: iter(clip),
    "backward": lambda clip, _: iter(clip[::-1]),
    "half the frames": lambda clip, _: iter(clip[::2]),
    "grey": lambda clip, _: grey(clip),
    "pole": lambda clip, _: behind_strip(clip, concrete(), 1.3, 6),
    "slow pillar": lambda clip, others: behind_strip(clip[::-1], others[0].pictures[0], 1.5, 10),
    "wide pillar": lambda clip, _: behind_strip(clip, clip.pictures[0][::-1], 3, 4),
    "erased": lambda clip, _: erased(clip, 15),
    "blank frames": lambda clip, _: blanked(clip),
    "cut": lambda clip, others: cut(clip, others, 25, returns=False),
    "cut and back": lambda clip, others: cut(clip[::-1], others[-1:], 40, returns=True),
}
