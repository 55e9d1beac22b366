"""An ONNX model that says what it is."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from traffic_perception.errors import InputError
from traffic_perception.geometry import Floats, Image
from traffic_perception.settings import PerceptionSettings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # only heeded if set before the import
import onnxruntime

onnxruntime.disable_telemetry_events()

SHIPPED = Path(__file__).parent.parent / "models"
KINDS = ("light_state", "light_color", "sign")
FORMAT_VERSION = 1
INPUT_CONVENTION = "uint8 NHWC BGR"


class ModelFault(InputError):
    """A model failed, or gave numbers that mean nothing."""


class Model:
    def __init__(self, kind: str, settings: PerceptionSettings) -> None:
        self.path = Path(getattr(settings, f"{kind}_model") or SHIPPED / f"{kind}.onnx").expanduser()
        self._session = open_session(self.path, settings)
        self._metadata = self._session.get_modelmeta().custom_metadata_map
        for key, wanted in (("format_version", FORMAT_VERSION), ("kind", kind), ("input", INPUT_CONVENTION)):
            if (found := self.entry(key, type(wanted))) != wanted:
                raise InputError(f"{self.path} has {key} {found!r}, but {kind}_model needs {wanted!r}")
        self.labels: tuple[str, ...] = tuple(self.entry("labels", list))
        self.input = self._session.get_inputs()[0]
        self._outputs = [output.name for output in self._session.get_outputs()]

    def entry(self, key: str, kind: type) -> Any:
        """A value from the metadata."""
        try:
            return kind(json.loads(self._metadata[key]))
        except (KeyError, ValueError, TypeError):
            raise InputError(f"{self.path} lacks valid {key!r} metadata; see docs/models.md for the format") from None

    def require_labels(self, labels: tuple[str, ...]) -> None:
        if self.labels != labels:
            raise InputError(f"{self.path} must have the labels {', '.join(labels)}; it has {', '.join(self.labels)}")

    def run(self, images: Image) -> Floats:
        try:
            outputs: Floats = self._session.run(self._outputs[:1], {self.input.name: images})[0]
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ModelFault(f"{self.path} failed on input of shape {images.shape}: {error}") from error
        if len(outputs) != len(images) or outputs.shape[-1] != len(self.labels):
            raise ModelFault(f"{self.path} has {len(self.labels)} labels, but gave output of shape {outputs.shape}")
        if not np.isfinite(outputs).all():
            raise ModelFault(f"{self.path} gave NaN or infinite values")
        return outputs

    def features(self, images: Image) -> Image | None:
        """A hidden layer, if the file exposes one."""
        return self._session.run(["features"], {self.input.name: images})[0] if "features" in self._outputs else None


def kind_of_model(path: Path) -> str:
    kind = open_session(path, PerceptionSettings()).get_modelmeta().custom_metadata_map.get("kind", "").strip('"')
    if kind not in KINDS:
        raise InputError(f"{path} does not say which of {', '.join(KINDS)} it is; see docs/models.md for the format")
    return str(kind)


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(-1, keepdims=True))
    return np.asarray(raised / raised.sum(-1, keepdims=True))


def open_session(path: Path, settings: PerceptionSettings) -> Any:
    if not path.is_file():
        raise InputError(f"There is no model file {path}")
    available = {name.removesuffix("ExecutionProvider").lower(): name for name in onnxruntime.get_available_providers()}
    providers = []
    for name in settings.providers.split(","):
        if (provider := available.get(name.strip().removesuffix("ExecutionProvider").lower())) is None:
            raise InputError(f"This onnxruntime has no provider {name.strip()!r}. It has: {', '.join(available)}")
        providers.append(provider)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = settings.threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # or idle threads burn their cores
    options.log_severity_level = 4  # failures come as exceptions
    # OpenVINO has threads of its own, and would take every core.
    provider_options = [{"num_of_threads": str(settings.threads)} if "OpenVINO" in name else {} for name in providers]
    try:
        session = onnxruntime.InferenceSession(str(path), options, providers, provider_options)
    except Exception as error:
        raise InputError(f"{path} is not a usable ONNX model: {error}") from error
    session.disable_fallback()
    if failed := set(providers) - set(session.get_providers()):
        raise InputError(f"{', '.join(failed)} is installed but did not start; check its driver and libraries")
    return session
