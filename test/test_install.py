import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from pictures import film, write_folder


def test_a_wheel_holds_everything_that_the_command_line_needs(tmp_path):
    source = shutil.copytree(
        Path(__file__).parents[1],
        tmp_path / "source",
        symlinks=True,
        ignore=shutil.ignore_patterns(".*", "out", "build", "*.egg-info"),
    )
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    drive = write_folder(tmp_path / "drive", film(("red", 2)), "0,1,red")
    for arguments in (["run", drive, "--bag", "bag", "--config", "carla"], ["evaluate", drive, "--report", "report"]):
        command = [sys.executable, "-m", "traffic_perception.cli", *arguments]
        subprocess.run(command, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(tmp_path / "site")}, check=True)
    assert (tmp_path / "report/report.html").is_file() and (tmp_path / "bag/metadata.yaml").is_file()
    assert len(list(tmp_path.glob("site/traffic_perception/training/recipes/*.yaml"))) == 3
