"""These need the `train` extra."""

import json
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from pictures import street

from traffic_perception.camera.files import write_image
from traffic_perception.settings import PerceptionSettings
from traffic_perception.sim.sign_faces import sign_face
from traffic_perception.vision.model import KINDS, SHIPPED, Model

pytestmark = pytest.mark.skipif(not find_spec("torch"), reason="the train extra is not installed")


@pytest.fixture
def data(tmp_path):
    coco = {"categories": [{"id": 0, "name": "red"}, {"id": 1, "name": "green"}], "images": [], "annotations": []}
    for index, color in enumerate(("red", "green")):
        write_image(tmp_path / f"{color}.jpg", street(color))
        write_image(tmp_path / f"lights/{color}/a.png", street(color)[123:173, 471:490])
        coco["images"].append({"id": index, "file_name": f"{color}.jpg"})
        coco["annotations"].append({"image_id": index, "category_id": index, "bbox": [471, 123, 18, 49]})
    (tmp_path / "coco.json").write_text(json.dumps(coco))
    (tmp_path / "states.csv").write_text("file,state\nred.jpg,red\ngreen.jpg,green\n")
    write_image(tmp_path / "signs/stop/a.png", sign_face("stop")[..., :3])
    write_image(tmp_path / "signs/yield/<u>mislabelled.png", sign_face("speed_limit_30")[..., :3])


@pytest.mark.parametrize("kind", KINDS)
def test_a_shipped_file_holds_all_that_fine_tuning_needs(kind):
    import torch

    from traffic_perception.training.export import load_weights
    from traffic_perception.training.job import TASKS
    from traffic_perception.training.networks import FromPixels

    network = TASKS[kind].new_network()
    load_weights(network, SHIPPED / f"{kind}.onnx")
    images = np.ascontiguousarray(
        street("red")[None, :512] if kind == "light_state" else street("red")[None, 124:172, 456:504]
    )
    restored = FromPixels(network).eval()(torch.from_numpy(images)).detach().numpy()
    assert np.corrcoef(restored.ravel(), Model(kind, PerceptionSettings()).run(images).ravel())[0, 1] > 0.99


@pytest.mark.parametrize(
    "command",
    [
        "light-state coco.json",
        "light-state states.csv",
        "light-color lights",
        "light-color lights coco.json --scratch",
        "sign signs",
    ],
)
def test_training_gives_a_model_that_drops_in(cli, data, command):
    assert cli("train", *command.split(), "--steps", 3, "--out", "new.onnx").status == 0
    Path("new.yaml").write_text(f"/**:\n  ros__parameters:\n    {command.split()[0].replace('-', '_')}_model: new.onnx")
    run = cli("run", "red.jpg", "--config", "new.yaml", "--jsonl", "-")
    assert run.status == 0 and ("scratch" in command or run.lines[0]["decision"]["color"] == "red")
    assert "<polyline" in Path("new.html").read_text() and not list(Path().glob("*.safetensors"))


def test_wrong_labels_are_shown_and_nothing_is_overwritten(cli, data):
    cli("train", "sign", "signs", "--steps", 2)
    assert "&lt;u&gt;mislabelled.png" in Path("sign.html").read_text()
    assert "exists already" in cli("train", "sign", "signs").err


def test_an_interrupted_run_resumes(tmp_path, data):
    from traffic_perception.training.job import Training
    from traffic_perception.training.recipe import recipe_for

    def steps():
        recipe = recipe_for("sign", [tmp_path / "signs"], 4, borrow=False)
        return Training("sign", recipe, None, tmp_path / "a.onnx", PerceptionSettings()).steps()

    first = steps()
    assert [next(first), next(first)] == [1, 2]
    assert list(steps()) == [3, 4]
