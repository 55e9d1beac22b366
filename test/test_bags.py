import shutil

import bags
import pytest
import yaml
from bags import MESSAGES, START, camera, text
from pictures import film
from rosbags.highlevel import AnyReader

from traffic_perception.geometry import Box
from traffic_perception.results import Region

DECISIONS = ["red"] * 3 + ["unknown"] * 2 + ["green"] * 3


@pytest.fixture(scope="module")
def frames():
    return film(("red", 3), ("green", 5))


def decisions(run):
    return [line["decision"]["color"] for line in run.lines]


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
@pytest.mark.parametrize("compression", [None, "FILE", "MESSAGE"])
def test_ros2_bags(cli, tmp_path, frames, storage, compression):
    run = cli("run", bags.write(tmp_path / "bag", camera(frames), storage, compression), "--jsonl", "-")
    assert (run.status, decisions(run), "warning" in run.err) == (0, DECISIONS, False)
    assert run.lines[1]["stamp"] == START + 0.1


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_a_lone_file_of_raw_images(cli, tmp_path, frames, storage):
    bag = bags.write(tmp_path / "bag", camera(frames, encoding="yuv422_yuy2"), storage)
    assert decisions(cli("run", next(bag.glob("bag*")), "--jsonl", "-")) == DECISIONS


@pytest.mark.parametrize("encoding", ["jpeg", "rgb8"])
def test_ros1_bags(cli, tmp_path, frames, encoding):
    bag = bags.write_ros1(tmp_path / "old.bag", frames, encoding=encoding)
    assert decisions(cli("run", bag, "--jsonl", "-", "--bag", "copy")) == DECISIONS
    assert decisions(cli("run", "copy", "--jsonl", "-")) == DECISIONS


@pytest.mark.parametrize("closed", [True, False])
def test_a_split_bag(cli, tmp_path, frames, closed):
    entries, folder = camera(frames), tmp_path / "split"
    whole = bags.write(folder, entries)
    next(whole.glob("*.mcap")).unlink()
    for index, part in enumerate((entries[:4], entries[4:])):
        shutil.move(next(bags.write(tmp_path / f"part{index}", part).glob("*.mcap")), folder / f"split_{index}.mcap")
    metadata = yaml.safe_load((folder / "metadata.yaml").read_text())
    metadata["rosbag2_bagfile_information"]["relative_file_paths"] = ["split_0.mcap", "split_1.mcap"]
    (folder / "metadata.yaml").write_text(yaml.safe_dump(metadata))
    if not closed:
        (folder / "metadata.yaml").unlink()
    assert decisions(cli("run", folder, "--jsonl", "-")) == DECISIONS


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3", "ROS1"])
@pytest.mark.parametrize("encoding", ["jpeg", "bgr8"])
def test_a_bag_cut_off_by_a_power_loss_gives_what_it_holds(cli, tmp_path, frames, storage, encoding):
    if storage == "ROS1":
        bag = file = bags.write_ros1(tmp_path / "cut.bag", frames, encoding=encoding)
    else:
        bag = bags.write(tmp_path / "cut", camera(frames, encoding=encoding), storage)
        (bag / "metadata.yaml").unlink()
        file = next(bag.iterdir()).rename(bag / f"cut_0{next(bag.iterdir()).suffix}")
    kept = file.read_bytes()[: int(file.stat().st_size * 0.82)]
    file.write_bytes(kept)
    run = cli("run", bag, "--jsonl", "-")
    assert (run.status, decisions(run), file.read_bytes()) == (0, DECISIONS[:6], kept)
    assert "warning" in run.err and "not closed properly" in run.err


def test_with_several_image_topics_the_error_lists_them(cli, tmp_path, frames):
    bag = bags.write(tmp_path / "bag", camera(frames[:2], "/front") + camera(frames[:1], "/rear"))
    for choice in ([], ["--topic", "/side"]):
        run = cli("run", bag, *choice)
        assert run.status == 2 and "--topic: /front, /rear" in run.err
    assert len(cli("run", bag, "--topic", "rear", "--jsonl", "-").lines) == 1


def test_a_bad_frame_is_reported_and_the_rest_is_read(cli, tmp_path, frames):
    entries = camera(frames)
    entries[1][2].data = entries[1][2].data[:50]
    run = cli("run", bags.write(tmp_path / "bag", entries), "--jsonl", "-")
    assert (run.status, run.lines[1]["decision"]["reason"], decisions(run)[2:]) == (2, "bad_frame", DECISIONS[2:])


def test_zero_stamps_are_replaced_by_receive_times(cli, tmp_path, frames):
    entries = [
        (topic, time, bags.image(frame, 0)) for (topic, time, _), frame in zip(camera(frames), frames, strict=True)
    ]
    run = cli("run", bags.write(tmp_path / "bag", entries), "--jsonl", "-")
    assert decisions(run) == DECISIONS and "zero stamps" in run.err


def test_our_messages_are_written_beside_the_images(cli, tmp_path, frames):
    assert cli("run", bags.write(tmp_path / "bag", camera(frames)), "--bag", "out").status == 0
    with AnyReader([tmp_path / "out"]) as reader:
        counts = {topic: info.msgcount for topic, info in reader.topics.items()}
        links = reader.topics["/decision"].connections
        written = [reader.deserialize(data, link.msgtype) for link, _, data in reader.messages(links)]
    assert counts == dict.fromkeys(("/camera/image", "/decision", "/light_state", "/lights", "/signs"), 8)
    assert [message.color for message in written] == [1, 1, 1, 0, 0, 3, 3, 3]
    assert "never overwritten" in cli("run", "bag", "--bag", "out").err


def test_a_replay_takes_the_recorded_hints(cli, tmp_path, frames):
    left = [("/direction", START + 0.55, text("left"))]
    assert decisions(cli("run", bags.write(tmp_path / "a", camera(frames) + left), "--jsonl", "-"))[5:] == [
        *("green", "unknown", "unknown")
    ]
    elsewhere = [("/regions", START - 0.01, MESSAGES.regions(MESSAGES.header(START), [Region(Box(0, 0, 99, 99))]))]
    run = cli("run", bags.write(tmp_path / "b", camera(frames) + elsewhere), "--jsonl", "-")
    assert {line["decision"]["reason"] for line in run.lines} == {"expected_unseen"}


def test_a_replay_takes_the_vehicles_cameras(cli, tmp_path, frames):
    (tmp_path / "car.yaml").write_text("safety_arbiter:\n  ros__parameters:\n    cameras: wide=900,tele=3600\n")
    bag = bags.write(
        tmp_path / "bag", camera(film(("red", 8)), "/wide/image") + camera(film(("green", 8)), "/tele/image")
    )
    run = cli("run", bag, "--config", "car.yaml", "--jsonl", "-")
    assert {(line["camera"], line["state"]["color"]) for line in run.lines} == {("wide", "red"), ("tele", "green")}
    assert set(decisions(run)) == {"red"}


@pytest.mark.parametrize(
    ("name", "digest"),
    [
        (
            "autoware_perception_msgs/msg/TrafficLightGroupArray",
            "6f6bf892681a43836041dabdac5e95dc3125f1f785d7455c77d09a8b4645fc90",
        ),
        ("vision_msgs/msg/Detection2DArray", "214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968"),
    ],
)
def test_the_test_interfaces_have_upstreams_type_hashes(name, digest):
    assert bags.with_interfaces().hash_rihs01(name) == f"RIHS01_{digest}"


def test_our_messages_keep_their_type_hashes():
    """Users' bags hold these types. A change to one needs a migration, and a line in the changelog."""
    hashes = {
        "Decision": "65dd83632add00e2",
        "GroupDecisions": "631b331966245822",
        "LightState": "a0a53018b25b17d0",
        "RegionArray": "bee34e5c00066543",
        "TrafficLightArray": "06218da44680ab99",
        "TrafficSignArray": "62bff65fe6afef2c",
    }
    assert {name: bags.typestore().hash_rihs01(f"traffic_perception/msg/{name}")[7:23] for name in hashes} == hashes
