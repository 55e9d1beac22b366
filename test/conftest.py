import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from traffic_perception.cli.main import main

# Before OpenCV and onnxruntime are imported, as in the real command.
os.environ.update(ORT_DISABLE_TELEMETRY="1", OPENCV_LOG_LEVEL="OFF", OPENCV_FOR_THREADS_NUM="1")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SAMPLE = Path(__file__).parents[2] / "shared/data/sample"


@pytest.fixture(scope="session")
def sample():
    if not SAMPLE.is_dir():
        pytest.skip("the sample of real data, ../shared/data/sample, is absent")
    return SAMPLE


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Runs traffic-perception in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        lines = [json.loads(line) for line in out.splitlines() if line.startswith("{")]
        return SimpleNamespace(status=status, out=out, err=err, lines=lines)

    return run
