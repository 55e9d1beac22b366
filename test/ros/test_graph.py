import signal
import sys

import pytest
from broken_models import giving_nan
from pictures import film, write_folder

from traffic_perception.config_file import SHIPPED, read_config
from traffic_perception.messages import seconds
from traffic_perception.pipeline import Pipeline
from traffic_perception.replay.inputs import open_input
from traffic_perception.replay.playback import play

UNKNOWN, RED, YELLOW, GREEN = range(4)
SPLIT = ("light_color_node", "light_state_node", "sign_node")


def assert_green_ends_in_time(graph):
    """By the arbiter's own stamps, so that a busy machine cannot fail it."""
    graph.decides(UNKNOWN, "stale")
    assert {item.color for item in graph.next(graph.decisions, 5)} == {UNKNOWN}
    for item in graph.decisions:
        if item.color == GREEN:
            assert (
                seconds(item.decided_at) - 1e-5 <= seconds(item.valid_until) <= seconds(item.header.stamp) + 0.3 + 1e-5
            )


@pytest.mark.parametrize("executables", [("perception_node",), SPLIT], ids=["one node", "split"])
def test_from_camera_to_decision(graph, executables):
    topics = {"lights": "TrafficLightArray", "light_state": "LightState", "signs": "TrafficSignArray"}
    lights, states, signs = (graph.listen(*pair) for pair in topics.items())
    nodes = [graph.start(name) for name in ("safety_arbiter_node", *executables)]
    graph.decides(UNKNOWN, "no_input")
    camera = graph.camera("red")
    graph.decides(RED)
    camera.lamps = "green"
    decision = graph.decides(GREEN)
    graph.until(lambda: signs)
    assert all(message.header in camera.sent for message in (decision, lights[-1], states[-1], signs[-1]))
    assert decision.track in {light.track for light in lights[-1].lights if light.governs}
    assert [(sign.label, sign.speed_limit) for sign in signs[-1].signs] == [("speed_limit_50", 50)]

    nodes[1].kill()
    assert_green_ends_in_time(graph)
    if executables is SPLIT:
        graph.diagnosis("lights is silent")
    for node in (nodes[0], *nodes[2:]):
        node.send_signal(signal.SIGINT)
        assert node.wait(20) == 0


def test_a_stopped_camera_or_process_ends_green_until_it_is_back(graph):
    camera = graph.camera("green")
    perception, _ = graph.start_both()
    graph.decides(GREEN)
    camera.lamps = None
    assert_green_ends_in_time(graph)
    camera.lamps = "green"
    graph.decides(GREEN)
    perception.send_signal(signal.SIGSTOP)
    assert_green_ends_in_time(graph)
    perception.send_signal(signal.SIGCONT)
    graph.decides(GREEN)


def test_an_overloaded_node_drops_old_frames(graph):
    states = graph.listen("light_state", "LightState")
    camera = graph.camera("green")
    perception, _ = graph.start_both()
    graph.decides(GREEN)
    perception.send_signal(signal.SIGSTOP)
    assert_green_ends_in_time(graph)
    backlog = graph.next(camera.sent, 20)
    perception.send_signal(signal.SIGCONT)
    graph.decides(GREEN)
    assert sum(state.header in backlog for state in states) < 10


def test_cameras_come_and_go_in_any_form(graph):
    graph.start_both()
    for lamps, color, form in (
        ("red", RED, {"reliable": False, "encoding": "bayer_rggb8"}),
        ("green", GREEN, {"encoding": "jpeg"}),
        ("yellow", YELLOW, {"encoding": "nv12"}),
        ("green", GREEN, {"reliable": False, "encoding": "rgba16"}),
    ):
        camera = graph.camera(lamps, **form)
        graph.decides(color)
        camera.unplug()


def test_bad_frames_stop_nothing_and_are_logged_sparingly(graph):
    perception, _ = graph.start_both()
    camera = graph.camera("green")
    graph.decides(GREEN)
    for changes in ({"step": 7}, {"encoding": "32FC1"}, {"height": 0}):
        camera.changes = changes
        graph.decides(UNKNOWN, "bad_frame")
        assert GREEN not in {item.color for item in graph.next(graph.decisions, 5)}
    camera.changes, camera.size, camera.encoding = {}, (1280, 720), "yuyv"
    graph.decides(GREEN)
    assert "step of at least 2880, not 7" in perception.log() and perception.log().count("[ERROR]") <= 3


def test_a_faulty_sign_model_withholds_green_though_the_lights_go_out_before_it_runs(graph, tmp_path):
    graph.start("safety_arbiter_node")
    graph.start("perception_node", sign_model=giving_nan(tmp_path, "sign").sign_model)
    graph.camera("green")
    graph.decides(UNKNOWN, "model_fault")
    graph.next(graph.decisions, 30)
    assert GREEN not in {item.color for item in graph.decisions}


def test_the_reason_names_the_clock(graph):
    _, arbiter = graph.start_both()
    camera = graph.camera("green")
    for stamp, reason in (
        (lambda: 0.0, "zero_stamp"),
        (lambda: graph.now() + 2, "future_stamp"),
        (lambda: graph.now() % 999, "clock_mismatch"),
    ):
        camera.stamp = stamp
        graph.decides(UNKNOWN, reason)
    arbiter.kill()
    graph.start("safety_arbiter_node", use_sim_time=True)
    graph.decides(UNKNOWN, "clock_missing")
    assert GREEN not in {item.color for item in graph.decisions}


@pytest.mark.parametrize(
    ("profile", "encoding", "reliable"),
    [
        ("carla", "bgra8", True),
        ("awsim", "bgr8", False),
        ("gazebo", "rgb8", True),
        ("webots", "bgra8", True),
        ("usb_cam", "yuv422_yuy2", True),
        ("realsense", "rgb8", True),
        ("zed", "bgra8", True),
    ],
)
def test_profiles(graph, profile, encoding, reliable):
    from rosgraph_msgs.msg import Clock

    from traffic_perception.ros.conversions import MESSAGES

    values = read_config(SHIPPED / f"{profile}.yaml")
    graph.start_both("--params-file", SHIPPED / f"{profile}.yaml")
    camera = graph.camera("green", values["image_topic"], encoding, reliable)
    if values.get("use_sim_time"):  # a simulator at a quarter of real time, with a frame every 0.4 s
        started = graph.now()
        camera.stamp = lambda: 1 + (graph.now() - started) / 4
        camera.timer.timer_period_ns = 400_000_000
        clock = graph.repeat("/clock", "rosgraph_msgs/msg/Clock", lambda: Clock(clock=MESSAGES.time(camera.stamp())))
    graph.decides(GREEN)
    if profile == "carla":
        clock.cancel()
        camera.lamps = None
        graph.decides(UNKNOWN, "clock_paused")


def test_silence_is_explained(graph):
    graph.camera("red", "/elsewhere")
    perception = graph.start("perception_node", reliability="reliable")
    graph.diagnosis("No publisher on /image. Image topics: /elsewhere")
    camera = graph.camera("red", reliable=False)
    graph.diagnosis("QoS mismatch")
    camera.unplug()
    camera = graph.camera(None)
    graph.diagnosis("Silent publisher")
    camera.lamps = "red"
    assert {"rate_hz", "latency_ms", "dropped_frames"} <= {item.key for item in graph.diagnosis("Running").values}
    assert "No publisher on /image" in perception.log()


def test_a_slow_camera_is_told_which_limit_to_raise(graph):
    graph.start_both()
    graph.camera("green").timer.timer_period_ns = 400_000_000
    status = graph.diagnosis("max_age 0.3 s: raise it")
    assert "downgrades.confirming" in {item.key for item in status.values}


@pytest.mark.parametrize(
    ("executable", "parameters", "complaint"),
    [
        ("safety_arbiter_node", {"max_age": 0.0}, "max_age must be between"),
        ("safety_arbiter_node", {"hold_time": ".nan"}, "hold_time must be"),
        ("safety_arbiter_node", {"confirm_frames": "many"}, "whole number"),
        ("safety_arbiter_node", {"max_agee": 0.2}, "Did you mean max_age"),
        ("perception_node", {"sign_model": "missing.onnx"}, "no model file"),
        ("perception_node", {"image_topic": "not a topic"}, "not a valid topic"),
        ("simulator_node", {"scenario": "moon"}, "no scenario"),
        ("player_node", {"input": "missing.mp4"}, "no file or folder"),
    ],
)
def test_a_bad_parameter_is_one_message(graph, executable, parameters, complaint):
    node = graph.start(executable, **parameters)
    assert node.wait(40) == 2
    assert complaint in node.log() and len(node.log().splitlines()) == 1


def test_parameters_are_checked_and_heeded_at_run_time(graph):
    graph.start("perception_node")
    graph.start("safety_arbiter_node", hold_time=6)
    graph.camera("green")
    graph.decides(GREEN)
    for name, value in (
        ("max_age", 0.0),
        ("max_age", 0),
        ("max_age", float("nan")),
        ("confirm_frames", -1),
        ("direction", "up"),
    ):
        assert not graph.set("safety_arbiter", name, value).successful
    assert "no model file" in graph.set("perception", "sign_model", "missing.onnx").reason
    assert graph.set("safety_arbiter", "direction", "left").successful
    graph.until(lambda: (graph.decisions[-1].color, graph.decisions[-1].direction) == (GREEN, 2))


def test_a_direction_hint_that_stops_gives_unknown(graph):
    from std_msgs.msg import String

    graph.start_both()
    graph.camera("green")
    hints = graph.repeat("direction", "std_msgs/msg/String", lambda: String(data="right"))
    graph.until(lambda: any((item.color, item.direction) == (GREEN, 3) for item in graph.decisions))
    hints.cancel()
    graph.decides(UNKNOWN, "direction_stale")


def test_lifecycle_namespace_remapping_and_the_debug_image(graph):
    from lifecycle_msgs.msg import Transition
    from lifecycle_msgs.srv import ChangeState, GetState

    def change(transition):
        assert graph.call(ChangeState, "/car/perception/change_state", transition=Transition(id=transition)).success

    decisions = graph.listen("/car/decision", "Decision")
    graph.start("perception_node", "-r", "__ns:=/car", "-r", "image:=/front", autostart=False)
    graph.start("safety_arbiter_node", "-r", "__ns:=/car")
    graph.camera("green", "/front")
    assert graph.call(GetState, "/car/safety_arbiter/get_state").current_state.label == "active"
    change(Transition.TRANSITION_CONFIGURE)
    assert {item.reason for item in graph.next(decisions, 8)} == {"no_input"}
    change(Transition.TRANSITION_ACTIVATE)
    graph.decides(GREEN, decisions=decisions)
    assert graph.node.count_subscribers("/car/decision") == 1, "nobody watches, so nothing is drawn"
    picture = graph.next(graph.listen("/car/debug/image", "sensor_msgs/msg/Image"), 3)[-1]
    assert (picture.width, picture.encoding, picture.header.frame_id) == (960, "bgr8", "front")
    change(Transition.TRANSITION_DEACTIVATE)
    graph.decides(UNKNOWN, "stale", decisions)


def test_two_cameras(graph):
    graph.start("safety_arbiter_node", cameras="wide=900,tele=3600")
    for name in ("wide", "tele"):
        graph.start("perception_node", "-r", f"__ns:=/{name}")
    wide = graph.camera("red", "wide/image")
    graph.decides(RED)
    graph.camera("green", "tele/image")
    graph.next(graph.listen("tele/lights", "TrafficLightArray"), 15)
    assert GREEN not in {item.color for item in graph.decisions}
    wide.lamps = None
    graph.diagnosis("No usable frames from wide")
    assert graph.decides(GREEN).camera == "tele"


def test_live_and_offline_decisions_agree(graph, tmp_path):
    drive = write_folder(tmp_path / "drive", film(("red", 6), ("green", 8), ("yellow", 4), ("red", 4)))
    with open_input(drive) as recording:
        offline = [(step.result.decision.color, step.result.decision.reason) for step in play(recording, Pipeline())]
    graph.start_both("-p", "use_sim_time:=true", "-p", "max_silence:=3.0")
    graph.until(lambda: graph.decisions and graph.node.count_subscribers("image"))
    player = graph.start("player_node", input=drive, publish_clock=True, rate=0.5)
    graph.until(lambda: player.poll() is not None)
    live = {}
    for item in graph.decisions:
        live.setdefault(seconds(item.header.stamp), (item.color, item.reason))
    assert [decision for stamp, decision in live.items() if stamp] == offline
    assert "Published 22 frames; perception dropped 0" in player.log()


def test_a_real_night_drive_through_the_nodes(graph, sample):
    graph.start_both("-p", "use_sim_time:=true")
    graph.until(lambda: graph.decisions and graph.node.count_subscribers("image"))
    player = graph.start("player_node", input=sample / "drives/val/night_01.mp4", publish_clock=True)
    graph.until(lambda: player.poll() is not None)
    decided = [(seconds(item.decided_at) - 1, item.color == GREEN) for item in graph.decisions]
    in_green = [green for time, green in decided if 0.5 <= time < 4.25]
    assert sum(in_green) >= 0.8 * len(in_green) > 0
    assert not any(green for time, green in decided if time > 4.25 + 0.2)


def test_the_demo_stops_at_red_and_leaves_on_green(graph, tmp_path):
    demo = graph.run(sys.executable, "-m", "traffic_perception.cli", "demo", "--out", tmp_path)
    assert demo.wait(200) == 0, demo.log()
    story = demo.log()
    assert (
        story.index("through ROS 2")
        < story.index("the car stops")
        < story.index("confirmed")
        < story.index("pulls away")
    )
    assert story.splitlines()[-1] == f"Report: {tmp_path}/demo_1/report.html"
