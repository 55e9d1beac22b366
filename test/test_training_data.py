import json
from random import Random

import pytest
from pictures import street

from traffic_perception.camera.files import write_image
from traffic_perception.errors import InputError
from traffic_perception.geometry import Box
from traffic_perception.training import sources
from traffic_perception.training.frame_pool import DRAWS, FramePool
from traffic_perception.training.pseudo_labels import read_boxes
from traffic_perception.training.recipe import Source, load_recipe
from traffic_perception.vision.light_color import LightColorModel

HEAD = Box(471, 123, 489, 172)


def test_a_large_source_is_held_a_part_at_a_time_and_all_of_it_is_drawn(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "FRAMES_IN_A_PART", 2)
    coco = {"categories": [{"id": 0, "name": "red"}], "images": [], "annotations": []}
    for index in range(5):
        write_image(tmp_path / f"{index}.jpg", street("red"))
        coco["images"].append({"id": index, "file_name": f"{index}.jpg"})
        coco["annotations"].append({"image_id": index, "category_id": 0, "bbox": [471, 123, 18, 49]})
    (tmp_path / "coco.json").write_text(json.dumps(coco))
    pool = FramePool(Source(tmp_path / "coco.json"), Random(0))
    drawn = [pool.frame().labels.path.stem for _ in range(6 * DRAWS)]
    assert len(set(drawn[:DRAWS])) <= 2
    assert (set(drawn), pool.counts()) == (set("01234"), {"red": 5})


def test_only_an_optional_source_may_be_missing(tmp_path):
    (tmp_path / "there").mkdir()
    recipe = tmp_path / "recipe.yaml"
    recipe.write_text("steps: 1\nframes: [{path: there, optional: true}, {path: gone, optional: true}]")
    assert [source.path.name for source in load_recipe(recipe, tmp_path).frames] == ["there"]
    recipe.write_text("steps: 1\nframes: [{path: gone}]")
    with pytest.raises(InputError, match="gone"):
        load_recipe(recipe, tmp_path)


@pytest.mark.parametrize("color", ["red", "yellow", "green"])
def test_bare_boxes_get_their_colour_unless_they_are_too_small_to_read(color):
    head, speck = read_boxes(LightColorModel(), street(color), [HEAD, Box(100, 100, 103, 105)])
    assert (head.label, head.governs, speck.label, speck.governs) == (color, True, None, None)
