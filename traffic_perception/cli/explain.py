"""traffic-perception explain"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import cv2
import numpy as np

from traffic_perception.camera.files import read_image, write_image
from traffic_perception.cli import options as shared
from traffic_perception.drawing import BLACK, BLUE, GREY, overlay, write
from traffic_perception.geometry import Floats, Image
from traffic_perception.pipeline import Perception
from traffic_perception.vision.crop_model import Ranking
from traffic_perception.vision.inputs import fit_frame
from traffic_perception.vision.model import sigmoid

WIDTH, CARD_WIDTH, CARD_HEIGHT, FEATURE_COLUMNS = 1600, 400, 130, 8


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE")
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="the picture to write (default: ./<name>.explained.png)"
    )
    parser.add_argument("--min-score", type=float, metavar="S", help="least detector score of a crop that is shown")
    shared.add_settings(parser)


def execute(options: Namespace) -> int:
    out = options.out or Path(f"{options.image.stem}.explained.png")
    shared.protect([options.image], out)
    write_image(out, explanation(read_image(options.image), Perception(shared.settings(options)[0])))
    print(f"Picture: {out}")
    return 0


def explanation(bgr: Image, perception: Perception) -> Image:
    assert perception.lights and perception.signs
    lights, signs, scene = perception.lights.model, perception.signs.model, perception.scene
    found, heat = scene.detect(bgr), sigmoid(scene.maps(bgr, scene.pixels))
    cards = []
    for item in found.lights[:12]:
        light = lights.read([crop := lights.cut(bgr, item.box)], proposed=True)[0]
        cards.append(_card(crop, f"light {item.score:.2f}, {item.color.word}, governs {item.governs:.2f}", light.top))
    for item in filter(None, scene.second_look(bgr, found.signs[:8])):
        sign = signs.read([crop := signs.cut(bgr, item.box)])[0]
        cards.append(_card(crop, f"sign {item.score:.2f}", sign.top))
    sections = [
        _title("What is reported"),
        _row([overlay(bgr, perception.observe(bgr, 0.0), None)], 1),
        _title("Heat maps of the scene network: lights (left) and signs (right)"),
        _row([_heat(bgr, heat[..., 0]), _heat(bgr, heat[..., 1])], 2),
        _title("Each crop, with the scene network's opinion and the crop model's top five"),
        *_grid(cards, WIDTH // CARD_WIDTH),
    ]
    if (features := scene.model.features(fit_frame(bgr, scene.pixels)[None])) is not None:
        maps = [
            cv2.normalize(plane, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
            for plane in np.moveaxis(features[0], 2, 0).copy()
        ]
        sections.append(_title("Feature maps of the scene network's last hidden layer"))
        sections += _grid([cv2.applyColorMap(plane, cv2.COLORMAP_VIRIDIS) for plane in maps], FEATURE_COLUMNS)
    return np.vstack(sections)


def _heat(bgr: Image, heat: Floats) -> Image:
    glow = cv2.applyColorMap(cv2.resize((heat * 255).astype(np.uint8), bgr.shape[1::-1]), cv2.COLORMAP_INFERNO)
    return np.asarray(cv2.addWeighted(bgr, 0.3, glow, 0.9, 0))


def _card(crop: Image, heading: str, top: Ranking) -> Image:
    card = np.full((CARD_HEIGHT, CARD_WIDTH, 3), BLACK, np.uint8)
    height, width = (max(round(side * 110 / max(crop.shape[:2])), 1) for side in crop.shape[:2])
    card[10 : 10 + height, 10 : 10 + width] = cv2.resize(crop, (width, height), interpolation=cv2.INTER_NEAREST)
    write(card, heading, 130, 20, GREY)
    for rank, (label, chance) in enumerate(top[:5]):
        y = 42 + 19 * rank
        card[y - 10 : y, 130 : 131 + round(40 * chance)] = BLUE
        write(card, f"{chance:.0%} {label}", 178, y)
    return card


def _title(text: str) -> Image:
    strip = np.full((44, WIDTH, 3), BLACK, np.uint8)
    write(strip, text, 10, 30, size=0.6)
    return strip


def _grid(pictures: list[Image], columns: int) -> list[Image]:
    return [_row(pictures[start : start + columns], columns) for start in range(0, len(pictures), columns)]


def _row(pictures: list[Image], columns: int) -> Image:
    width = WIDTH // columns
    height = min(max(pictures[0].shape[0] * width // pictures[0].shape[1], 1), 2 * WIDTH)
    row = np.full((height, WIDTH, 3), BLACK, np.uint8)
    row[:, : width * len(pictures)] = np.hstack([cv2.resize(picture, (width, height)) for picture in pictures])
    return row
