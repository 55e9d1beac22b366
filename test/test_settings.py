import math
import re
import runpy
from dataclasses import fields
from pathlib import Path

import pytest
from broken_models import altered, giving_nan
from pictures import street

from traffic_perception.config_file import SHIPPED, read_config
from traffic_perception.errors import InputError
from traffic_perception.pipeline import Pipeline
from traffic_perception.results import Reason
from traffic_perception.settings import GROUPS, ArbiterSettings, PerceptionSettings
from traffic_perception.sim.scenarios import SCENARIOS
from traffic_perception.vision import model

ROOT = Path(__file__).parents[1]
NUMBERS = [
    (group, spec.name)
    for group in (ArbiterSettings, PerceptionSettings)
    for spec in fields(group)
    if spec.metadata["within"]
]


@pytest.mark.parametrize(("group", "name"), NUMBERS)
def test_no_number_can_switch_a_safeguard_off(group, name):
    for value in (0, -1, math.nan, math.inf, 10**9, "1", True, None):
        with pytest.raises(InputError, match=name):
            group(**{name: value})


@pytest.mark.parametrize("cameras", ["wide", "wide=0", "wide=900,", "a/b=1"])
def test_cameras_need_names_and_focal_lengths(cameras):
    with pytest.raises(InputError, match="wide=900,tele=3600"):
        ArbiterSettings(cameras=cameras)


def test_config_files(tmp_path):
    file = tmp_path / "car.yaml"
    named, wildcard = "/car:\r\n  arbiter:\r\n    ros__parameters: {max_age: 1}", "/**: {ros__parameters: {max_age: 2}}"
    file.write_text(f"\ufeff{named}\r\n{wildcard}")
    assert ArbiterSettings.pick(read_config(file)).max_age == 1.0
    file.write_text("/**:\n  ros__parameters: {hold_tme: 9, wheel_base: 2.7}")
    with pytest.raises(InputError, match="hold_tme. Did you mean hold_time"):
        read_config(file)


@pytest.mark.parametrize("profile", sorted(SHIPPED.glob("*.yaml")), ids=lambda path: path.stem)
def test_profiles_hold_only_valid_settings(profile):
    values = read_config(profile)
    assert set(values) <= {"use_sim_time", *(name for group in GROUPS for name in vars(group.pick(values)))}


def test_the_reference_is_up_to_date():
    for path, text in runpy.run_path(str(ROOT / "tools/write_reference.py"))["FILES"].items():
        assert path.read_text() == text(), "run tools/write_reference.py"


def test_the_docs_name_every_reason_and_scenario_and_only_tests_that_exist():
    safety = (ROOT / "docs/safety.md").read_text()
    tests = "".join(file.read_text() for file in ROOT.glob("test/**/*.py"))
    assert [reason.value for reason in Reason if f"`{reason.value}`" not in safety] == []
    assert [name for name in re.findall(r"`(test_\w+)`", safety) if f"def {name}(" not in tests] == []
    assert [name for name in SCENARIOS if f"`{name}`" not in (ROOT / "docs/simulators.md").read_text()] == []


def test_missing_and_mismatched_models(tmp_path):
    for settings, complaint in (
        (lambda: PerceptionSettings(sign_model="nowhere.onnx"), "no model file nowhere.onnx"),
        (lambda: PerceptionSettings(sign_model=__file__), "not a usable ONNX model"),
        (lambda: PerceptionSettings(sign_model=str(model.SHIPPED / "light_color.onnx")), "kind 'light_color', but"),
        (lambda: altered(tmp_path, "sign", b"format_version\x12\x011", b"format_version\x12\x012"), "format_version 2"),
        (lambda: altered(tmp_path, "sign", b"margin", b"xxxxxx"), "lacks valid 'margin'"),
        (
            lambda: altered(tmp_path, "light_color", b'"red", "yellow", "green"', b'"green", "yellow", "red"'),
            "must have the labels",
        ),
    ):
        with pytest.raises(InputError, match=complaint):
            Pipeline(settings())


@pytest.mark.parametrize("kind", model.KINDS)
def test_nan_from_a_model_is_a_fault(tmp_path, kind):
    pipeline = Pipeline(giving_nan(tmp_path, kind))
    with pytest.raises(model.ModelFault, match="NaN"):
        pipeline.process(street("green"), 0.0)
    assert pipeline.arbiter.decide(0.0).reason is Reason.MODEL_FAULT
