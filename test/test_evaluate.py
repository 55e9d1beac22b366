import json
import os
import re
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

import bags
import numpy as np
import pytest
from bags import MESSAGES, START, camera, text
from pictures import film, write_folder

from traffic_perception.datasets.crops import read_crops
from traffic_perception.datasets.frames import read_frames
from traffic_perception.results import Color, Decision, Reason, Shape
from traffic_perception.vision.model import SHIPPED

RIGHT, WRONG = "0,0.3,red\n0.3,1.2,green", "0,1.2,red"


@pytest.fixture(scope="module")
def frames():
    return film(("red", 3), ("green", 9))


def metrics():
    return json.loads(Path("report/metrics.json").read_text())


def test_a_good_drive_passes(cli, tmp_path, frames):
    run = cli("evaluate", write_folder(tmp_path / "drive", frames, RIGHT), "--report", "report")
    assert (run.status, metrics()["passed"]) == (0, True) and "PASSED" in run.out
    figures = metrics()["figures"]
    assert [figures[name] for name in ("false_green", "availability", "time_to_green_s")] == [0, 1, 0.2]


def test_a_false_green_fails_and_is_exported_for_training(cli, tmp_path, frames):
    run = cli("evaluate", write_folder(tmp_path / "drive", frames, WRONG), "--report", "report", "--export", "hard")
    assert run.status == 1 and "7 frames of false green" in run.out
    assert [(item["kind"], item["where"]) for item in metrics()["failures"]] == [("false green", "0.50 s")]
    assert [frame.state for frame in read_frames(tmp_path / "hard/drive.json")] == ["red"]
    assert {crop.label for crop in read_crops(tmp_path / "hard/crops")} == {"red"}


@pytest.mark.parametrize("labels", [None, "50,60,red"])
def test_an_evaluation_that_scored_nothing_never_passes(cli, tmp_path, frames, labels):
    run = cli("evaluate", write_folder(tmp_path / "drive", frames, labels))
    assert run.status == 1 and "no frame was scored" in run.out


def test_without_labels_a_draft_is_written_and_corrections_are_kept(cli, tmp_path):
    drive, draft = (
        write_folder(tmp_path / "drive", film(("red", 5), ("green", 6))),
        Path("report/draft_labels/drive.csv"),
    )
    cli("evaluate", drive, "--report", "report")
    assert draft.read_text() == "start,end,state\n0.000,0.500,red\n0.500,1.100,green\n"
    assert metrics()["downgrades"] == {"confirming": 2}
    assert cli("evaluate", drive, "--labels", draft).status == 0
    draft.write_text("corrected")
    cli("evaluate", drive, "--report", "report")
    assert draft.read_text() == "corrected"


def test_gates_and_baselines(cli, tmp_path, frames):
    drive = write_folder(tmp_path / "drive", frames, RIGHT)
    (tmp_path / "slow.yaml").write_text("/**:\n  ros__parameters:\n    confirm_time: 0.7\n")
    assert cli("evaluate", drive, "--gate", "availability >= 95%", "--report", "report").status == 0
    assert cli("evaluate", drive, "--gate", "time_to_green_s.max<0.1").status == 1
    assert cli("evaluate", drive, "--gate", "avalability>0").status == 1
    assert cli("evaluate", drive, "--gate", "availability").status == 2
    gate = ("--gate", "availability>=baseline-0.01")
    assert cli("evaluate", drive, *gate, "--baseline", "report", "--config", "slow.yaml").status == 1
    assert cli("evaluate", drive, *gate, "--baseline", "slow.yaml").status == 0
    assert "Baseline" in cli("evaluate", drive, *gate, "--baseline", SHIPPED / "light_color.onnx").out


def test_truth_from_a_topic_and_the_decisions_that_were_published(cli, tmp_path, frames):
    truth = [("/truth", START, text("red")), ("/truth", START + 0.3, text("Green"))]
    green = Decision(Color.GREEN, Color.GREEN, Reason.CONFIRMED, 0, Shape.STRAIGHT)
    published = [("/decision", t, MESSAGES.decision(MESSAGES.header(t), green, t)) for t in (START + 0.15, START + 1)]
    bag = bags.write(tmp_path / "bag", camera(frames) + truth + published)
    assert cli("evaluate", bag).status == 0
    assert cli("evaluate", bag, "--recorded", "--report", "report").status == 1
    assert [metrics()["rates"][name]["count"] for name in ("false_green", "availability")] == [1, 1]


def test_disagreements_with_autoware_are_ranked_across_bags(cli, tmp_path, frames):
    store = bags.with_interfaces()
    array, group, element = (
        store.types[f"autoware_perception_msgs/msg/TrafficLight{n}"] for n in ("GroupArray", "Group", "Element")
    )
    for name, color in (("says_green", 3), ("says_red", 1)):
        said = array(MESSAGES.time(START), [group(7, [element(color, 1, 2, 1.0)], [])])
        bags.write(tmp_path / name, [*camera(frames), ("/traffic_signals", START, said)], store=store)
    cli("evaluate", "says_green", "says_red", "--report", "report")
    assert [(item["input"], item["kind"]) for item in metrics()["failures"]] == [
        ("says_red", "we go, the reference stops")
    ]
    assert "false_green" not in metrics()["figures"] and metrics()["rates"]["agreement"]["total"] == 20


def test_a_bad_bag_fails_the_run_but_loses_nothing_and_a_second_run_resumes(cli, tmp_path, frames):
    fleet = tmp_path / "fleet"
    for name in ("a", "b"):
        write_folder(fleet / name, frames, RIGHT)
    (fleet / "broken.mcap").write_bytes(np.random.default_rng(0).bytes(999))
    run = cli("evaluate", fleet, "--report", "report")
    assert run.status == 2 and "broken.mcap is not a readable bag" in run.err
    assert [item["scored"] for item in metrics()["inputs"]] == [12, 12, 0]
    (fleet / "broken.mcap").unlink()
    (fleet / "b.csv").write_text(f"start,end,state\n{WRONG}")
    run = cli("evaluate", fleet, "--report", "report")
    assert run.status == 1 and "1 of 2 inputs are unchanged" in run.err


def test_a_dask_cluster_gives_the_same_figures_though_a_worker_dies(cli, tmp_path, frames):
    from distributed import Client, LocalCluster

    for name in "abcd":
        write_folder(tmp_path / "fleet" / name, frames * 4, RIGHT)
    cli("evaluate", "fleet", "--report", "report")
    local = metrics()["rates"]
    shutil.rmtree("report")
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        processes, killed = client.run(os.getpid), []

        def kill_a_busy_worker():
            deadline = time.monotonic() + 60
            while not killed and time.monotonic() < deadline:
                killed.extend([address for address, tasks in client.processing().items() if tasks][:1])
            os.kill(processes[killed[0]], signal.SIGKILL)

        killer = threading.Thread(target=kill_a_busy_worker)
        killer.start()
        run = cli("evaluate", "fleet", "--report", "report", "--scheduler", cluster.scheduler_address)
        killer.join()
    assert killed and run.status == 0 and metrics()["rates"] == local


PROBE = """<script>addEventListener("load", () => document.title = JSON.stringify({
  verdict: document.querySelector("h1").textContent, name: document.querySelector("section h3").firstChild.data.trim(),
  pictures: [...document.images].map(image => image.naturalWidth), injected: document.querySelectorAll("u").length,
  bars: [...document.querySelectorAll(".track i.green")].map(bar => bar.offsetWidth > 100),
  overflows: document.documentElement.scrollWidth > innerWidth}))</script>"""


def test_the_report_in_a_browser(cli, tmp_path, frames):
    name = "<u>&amp;{{7*7}}'"
    drive = write_folder(tmp_path / name, frames, WRONG)
    cli("evaluate", drive, tmp_path / "<u>missing", "--report", "report")
    page = Path("report/report.html").read_text()
    assert not re.search(r"<u>|<script|https?://", page)
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("there is no Chromium to open the report in")
    # The page forbids scripts, so the probe goes into a copy without that rule.
    Path("probed.html").write_text(re.sub("<meta http-equiv.*", "", page) + PROBE)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --window-size=1200,900 --dump-dom" + " --no-sandbox" * (os.geteuid() == 0)
    command = [browser, *flags.split(), f"--user-data-dir={tmp_path}/profile", (tmp_path / "probed.html").as_uri()]
    rendered = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    seen = json.loads(re.search("<title>(.*?)</title>", rendered)[1])
    assert seen.pop("name").startswith("_u_&amp;amp;{{7_7}}")
    assert seen == {"verdict": "Failed", "pictures": [720], "injected": 0, "bars": [True, True], "overflows": False}


def test_a_data_sets_own_labels(cli, tmp_path):
    write_folder(tmp_path / "pictures", film(("red", 1), ("green", 2)))
    Path("states.csv").write_text("file,state\nframe_0.jpg,red\nframe_1.jpg,green\nframe_2.jpg,red\n")
    assert cli("evaluate", "pictures", "--labels", "states.csv", "--report", "report").status == 0
    assert metrics()["confusions"]["light_state"] == {"red": {"red": 1, "green": 1}, "green": {"green": 1}}
    assert [(item["kind"], item["where"]) for item in metrics()["failures"]] == [("red called green", "frame_2.jpg")]
