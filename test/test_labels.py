import json

import pytest
from pictures import street

from traffic_perception.camera.files import write_image
from traffic_perception.datasets.crops import read_crops
from traffic_perception.datasets.frames import read_frames
from traffic_perception.datasets.intervals import Interval, read_intervals
from traffic_perception.errors import InputError
from traffic_perception.geometry import Box

CLEAN = "start,end,state\n0,4.25,green\n4.25,8.5,yellow\n8.5,70,red\n"
MEANT = [Interval(0, 4.25, "green"), Interval(4.25, 8.5, "yellow"), Interval(8.5, 70, "red")]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n").upper().encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\n\n,,\n").encode(),
        CLEAN.replace("yellow", " Amber ").replace(",", ", ").encode(),
        ("Fahrt über Köln, März\n\n" + CLEAN).encode("cp1252"),
        b"sep=;\nStart;End;State\n0,000;4,250;green\n4,250;8,500;yellow\n8,500;70,000;red\n",
        b'start,end,state\n0,"4,25",green\n"4,25","8,5",yellow\n"8,5",70,red\n',
        b"state,note,End (s),Start (s)\nred,,1:10,0:08.5\ngreen,far,4.25 s,0\nyellow,,8.5,4.25\n",
        (CLEAN + "9,20,red+yellow\n70,80,unknown\n80,90,\n").encode(),
    ],
)
def test_a_csv_as_people_save_it(tmp_path, saved):
    (tmp_path / "a.csv").write_bytes(saved)
    assert read_intervals(tmp_path / "a.csv").intervals == MEANT


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("0,4,green\n", "header line with the columns start,end,state"),
        (CLEAN + "70,80,blue\n", "line 5: the state 'blue'"),
        (CLEAN + "80,70,red\n", "line 5: the end, 70, is not after"),
        (CLEAN + "60,80,green\n", "line 5: green overlaps the red of line 4"),
        (CLEAN + "#REF!,80,red\n", "line 5: the start '#REF!' is not a number"),
        (CLEAN + "70,nan,red\n", "line 5: the end 'nan' is not a number"),
        (CLEAN + "70,5,80,5,red\n", "line 5: 5 values under 3 columns"),
        (CLEAN + '70,"1,234",red\n', "line 5: the end 1,234 is ambiguous"),
        ("start;end;state\n0;4,5;red\n4,5;1.234;green\n", "line 3: the end 1.234 is ambiguous"),
    ],
)
def test_an_ambiguous_csv_names_its_line(tmp_path, text, complaint):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=complaint):
        read_intervals(tmp_path / "a.csv")


def boxes(frames):
    return [(item.kind, item.label, [round(edge) for edge in item.box]) for frame in frames for item in frame.boxes]


def test_coco_and_yolo_give_the_same_boxes(tmp_path):
    names = ["car", "Red Light", "stop sign", "traffic light"]
    write_image(tmp_path / "images/val/a.jpg", street("red"))
    (tmp_path / "labels/val").mkdir(parents=True)
    (tmp_path / "labels/val/a.txt").write_text("".join(f"{index} 0.5 0.5 0.1 0.2\r\n" for index in range(4)))
    (tmp_path / "data.yaml").write_text(f"names: {names}")
    coco = {
        "categories": [{"id": index, "name": name} for index, name in enumerate(names)],
        "images": [{"id": 1, "file_name": "images\\val\\a.jpg"}],
        "annotations": [{"image_id": 1, "category_id": index, "bbox": [432, 216, 96, 108]} for index in range(4)],
    }
    (tmp_path / "coco.json").write_text(json.dumps(coco))
    wanted = [
        (kind, label, [432, 216, 528, 324]) for kind, label in (("light", "red"), ("sign", "stop"), ("light", None))
    ]
    for path in (tmp_path, tmp_path / "images/val", tmp_path / "coco.json"):
        frames = read_frames(path)
        assert (boxes(frames), frames[0].path) == (wanted, tmp_path / "images/val/a.jpg")


def test_a_yolo_polygon_counts_as_its_box(tmp_path):
    write_image(tmp_path / "a.jpg", street("red"))
    (tmp_path / "classes.txt").write_text("red\n")
    (tmp_path / "a.txt").write_text("0 0.45 0.4 0.55 0.45 0.5 0.6\n")
    assert boxes(read_frames(tmp_path)) == [("light", "red", [432, 216, 528, 324])]
    (tmp_path / "a.txt").write_text("0 0.5 0.5 0.1 0.2 0.9\n")
    with pytest.raises(InputError, match="line 1"):
        read_frames(tmp_path)


def test_a_light_class_that_we_cannot_read_is_not_skipped_silently(tmp_path):
    (tmp_path / "classes.txt").write_text("red\nGreenLeftArrow\n")
    with pytest.raises(InputError, match="GreenLeftArrow"):
        read_frames(tmp_path)


def test_frame_states_class_folders_and_gtsrb(tmp_path):
    write_image(tmp_path / "crops/Amber/a.png", street("red"))
    (tmp_path / "states.csv").write_text("File;State\ncrops/Amber/a.png;RED\n")
    (tmp_path / "gt.csv").write_text("Filename;Roi.X1;Roi.Y1;Roi.X2;Roi.Y2;ClassId\na.ppm;1;2;30;40;14\n")
    assert [frame.state for frame in read_frames(tmp_path / "states.csv")] == ["red"]
    assert [crop.label for crop in read_crops(tmp_path / "crops")] == ["yellow"]
    assert [(crop.label, crop.box) for crop in read_crops(tmp_path / "gt.csv")] == [("stop", Box(1, 2, 30, 40))]
