FROM ros:jazzy

COPY package.xml /ws/src/traffic_perception/
# pip must not replace the system's NumPy, on which OpenCV and cv_bridge depend.
# hadolint ignore=DL3008,DL3013
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3-pip \
    && rosdep update --rosdistro jazzy \
    && rosdep install -y --from-paths /ws/src --ignore-src --skip-keys "python3-onnxruntime-pip python3-rosbags-pip" \
    && pip install --no-cache-dir --break-system-packages --no-deps onnxruntime \
    && pip install --no-cache-dir --break-system-packages --ignore-installed typing_extensions \
    && pip install --no-cache-dir --break-system-packages rosbags "numpy<2" \
    && rm -rf /var/lib/apt/lists/*

COPY . /ws/src/traffic_perception
WORKDIR /ws
SHELL ["/bin/bash", "-c"]
# hadolint ignore=SC1091
RUN source /opt/ros/jazzy/setup.bash \
    && colcon build --cmake-args -DBUILD_TESTING=OFF \
    && sed -i '/^exec/i source /ws/install/setup.bash' /ros_entrypoint.sh

CMD ["ros2", "launch", "traffic_perception", "sim.launch.py"]
