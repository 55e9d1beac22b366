"""What all our nodes share: checked parameters, a lifecycle, steady timers and diagnostics."""

from collections.abc import Callable, Mapping
from dataclasses import Field, asdict, fields
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn

from traffic_perception.errors import InputError, describe
from traffic_perception.messages import NANO
from traffic_perception.ros.conversions import MESSAGES
from traffic_perception.settings import ALL_NAMES, NodeSettings, SettingsGroup, refuse_misspelt

FIXED = ("autostart", "cameras", "image_topic", "lanelet2_map", "publish_clock")  # they shape the graph
OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


class ManagedNode(LifecycleNode):
    groups: tuple[type[SettingsGroup], ...] = ()

    def __init__(self, name: str) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        self.active = self.done = False
        given = self.given = {name: parameter.value for name, parameter in self.get_parameters_by_prefix("").items()}
        refuse_misspelt(given, [*ALL_NAMES, "use_sim_time"])
        self.values: dict[str, Any] = {}
        groups: list[type[SettingsGroup]] = [NodeSettings, *self.groups]
        for group in groups:
            self.values |= asdict(group.pick(given))
            for spec in fields(group):
                if spec.name in given:
                    self.undeclare_parameter(spec.name)
                self.declare_parameter(spec.name, self.values[spec.name], _descriptor(spec), ignore_override=True)
        self.add_on_set_parameters_callback(self._on_parameters)
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)

    def start(self) -> None:
        """The last call of a node's constructor."""
        self.apply(self.values)
        if self.values["autostart"]:
            self.trigger_configure()
            self.trigger_activate()

    def apply(self, values: Mapping[str, Any]) -> None:
        """Put settings into effect, or raise InputError and change nothing."""

    def now(self) -> float:
        return float(self.get_clock().now().nanoseconds / NANO)

    def every(self, period: float, action: Callable[[], None]) -> Any:
        """A timer that runs while the node is active, even if simulated time stands still."""
        return self.create_timer(period, lambda: action() if self.active else None, clock=self._steady)

    def on(self, kind: Any, topic: str, action: Callable[[Any], None], qos: Any = 10) -> Any:
        return self.create_subscription(kind, topic, lambda message: action(message) if self.active else None, qos)

    def report(self, level: bytes, message: str, **values: object) -> None:
        status = DiagnosticStatus(
            level=level,
            name=self.get_fully_qualified_name(),
            hardware_id="traffic_perception",
            message=message,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        self._diagnostics.publish(DiagnosticArray(header=MESSAGES.header(self.now(), ""), status=[status]))

    def on_activate(self, state: Any) -> Any:
        self.active = True
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: Any) -> Any:
        self.active = False
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_deactivate

    def _on_parameters(self, parameters: list[Any]) -> Any:
        values = self.values | {item.name: item.value for item in parameters if item.name in self.values}
        try:
            for group in self.groups:
                group.pick(values)
            if values != self.values:
                self.apply(values)
        except (InputError, OSError) as error:
            return SetParametersResult(successful=False, reason=describe(error))
        self.values = values
        return SetParametersResult(successful=True)


def _descriptor(spec: "Field[Any]") -> Any:
    descriptor = ParameterDescriptor(
        description=spec.metadata["meaning"],
        additional_constraints=", ".join(spec.metadata["one_of"]),
        read_only=spec.name in FIXED,
        dynamic_typing=isinstance(spec.default, float),  # people type 1 for 1.0
    )
    if within := spec.metadata["within"]:
        if isinstance(spec.default, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=within[0], to_value=within[1])]
        else:
            descriptor.integer_range = [IntegerRange(from_value=within[0], to_value=within[1])]
    return descriptor
