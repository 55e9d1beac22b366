import subprocess
import sys

import cv2
import pytest
from pictures import film, street, write_folder

from traffic_perception.camera.files import read_image, write_image
from traffic_perception.sim.sign_faces import sign_face


def test_run_writes_lines_and_a_video_that_reads_the_same(cli, tmp_path):
    write_folder(tmp_path / "drive", film(("red", 8), ("green", 4)))
    (tmp_path / "drive/notes.txt").write_text("skipped")
    run = cli("run", "drive", "--jsonl", "-", "--video", "out/seen.mp4")
    assert [line["source"] for line in run.lines] == [f"drive/frame_{index}.jpg" for index in range(12)]
    last = run.lines[-1]
    assert (last["stamp"], last["decision"]) == (1.1, {"color": "green", "proposed": "green", "reason": "confirmed"})
    assert {"box", "score", "color", "lamps", "governs", "track"} <= last["lights"][0].keys()
    assert {"box", "score", "label", "gtsrb_class", "confidence", "track"} <= last["signs"][0].keys()
    assert "speed_limit_50" in run.err and len(run.out.splitlines()) == 12
    assert [line["stamp"] for line in cli("run", "out/seen.mp4", "--jsonl", "-").lines] == [n / 10 for n in range(12)]


def test_stills_are_unrelated(cli, tmp_path):
    lines = cli("run", write_folder(tmp_path / "stills", film(("green", 4))), "--stills", "--jsonl", "-").lines
    assert {(line["state"]["color"], line["decision"]["color"]) for line in lines} == {("green", "unknown")}


@pytest.mark.parametrize("method", ["model", "hsv"])
@pytest.mark.parametrize("color", ["red", "yellow", "green"])
def test_classify_light(cli, tmp_path, method, color):
    write_image(tmp_path / "light.png", street(color)[123:173, 471:490])
    (line,) = cli("classify", "light", "light.png", "--method", method, "--top", 2, "--jsonl", "-").lines
    assert (line["color"], line["lamps"], line["top"][0][0], len(line["top"])) == (color, [color], color, 2)


@pytest.mark.parametrize(
    ("face", "label", "gtsrb_class"),
    [("stop", "stop", 14), ("speed_limit_40", "speed_limit_40", None), ("load_3.5t", "other", None)],
)
def test_classify_sign(cli, tmp_path, face, label, gtsrb_class):
    write_image(tmp_path / "sign.png", sign_face(face)[..., :3])
    (line,) = cli("classify", "sign", "sign.png", "--jsonl", "-").lines
    assert (line["label"], line["gtsrb_class"], len(line["top"])) == (label, gtsrb_class, 5)


def test_a_broken_crop_loses_none_of_the_others(cli, tmp_path):
    write_image(tmp_path / "crops/[red]b.png", street("red")[123:173, 471:490])
    (tmp_path / "crops/a.png").write_text("broken")
    run = cli("classify", "light", "crops")
    assert run.status == 2 and "a.png is not a readable image" in run.err and "[red]b.png" in run.out


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("run missing.mp4", "no file or folder missing.mp4"),
        ("run junk.mp4", "not a bag, a video or an image"),
        ("run junk.png", "not a readable image"),
        ("run junk.db3", "not a readable bag"),
        ("run empty", "holds no images"),
        ("run a.png --min-score 7", "min_score must be between"),
        ("run a.png --direction up", "direction must be one of"),
        ("run a.png --jsonl a.png", "would be overwritten"),
        ("run a.png --video a.gif", "must end in"),
        ("run a.png --jsonl a.png/x", "a.png"),
        ("run a.png --config nothing", "neither a file nor one of the profiles"),
        ("run a.png --config junk.mp4", "no ros__parameters"),
        ("run a.png --providers TensorRT", "no provider 'TensorRT'"),
        ("classify sign a.png --method hsv", "reads lights"),
        ("classify light empty", "holds no images"),
        ("explain junk.png", "not a readable image"),
        ("bench --peer junk.mp4", "not a usable ONNX model"),
        ("train sign empty --out a.png", "must end in .onnx"),
        ("evaluate a.png --labels missing.csv", "missing.csv: No such file"),
    ],
)
def test_bad_input_gets_one_message(cli, tmp_path, command, complaint):
    write_image(tmp_path / "a.png", street("red"))
    (tmp_path / "empty").mkdir()
    for name in ("junk.mp4", "junk.png", "junk.db3"):
        (tmp_path / name).write_text("junk")
    run = cli(*command.split())
    assert run.status == 2 and complaint in run.err and len(run.err.strip().splitlines()) == 1
    assert (read_image(tmp_path / "a.png") == street("red")).all()


def test_explain(cli, tmp_path):
    write_image(tmp_path / "a.png", street("red"))
    assert cli("explain", "a.png").status == 0
    picture = cv2.imread("a.explained.png")
    assert picture.shape[1] == 1600 and picture.shape[0] > 900 + 450 + 130 + 4 * 112


def test_bench_reports_each_stage(cli):
    out = cli("bench", "--frames", 3).out
    assert all(
        word in out for word in ("scene", "lights", "signs", "arbiter", "total", "3 simulated frames", "Peak memory")
    )


def test_the_demo_without_ros(cli, tmp_path):
    run = cli("demo", "--no-ros", "--scenario", "flicker")
    assert run.status == 0 and run.out.index("the car stops") < run.out.index("confirmed") < run.out.index("pulls away")
    assert {file.name for file in (tmp_path / "out/demo_1").iterdir()} >= {"report.html", "picture.png", "drive"}


def test_the_library_needs_only_numpy_opencv_and_onnxruntime_and_turns_telemetry_off():
    probe = "import os, sys; del os.environ['ORT_DISABLE_TELEMETRY']; import traffic_perception.pipeline;"
    probe += (
        "print(os.environ['ORT_DISABLE_TELEMETRY'], *{'rclpy', 'torch', 'rosbags', 'yaml', 'rich'} & {*sys.modules})"
    )
    assert subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout == "1\n"
