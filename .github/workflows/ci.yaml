name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run

  launch:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy]
    container:
      image: ros:${{ matrix.distro }}
      options: --shm-size=1g
    env:
      PIP_BREAK_SYSTEM_PACKAGES: "1"
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/traffic_perception
      - name: Install dependencies, keeping the system's NumPy
        run: |
          apt-get update
          apt-get install -y python3-pip
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install -y --from-paths src --ignore-src --skip-keys "python3-onnxruntime-pip python3-rosbags-pip"
          python3 -m pip install --no-deps onnxruntime
      - name: Build, and run the launch tests
        run: |
          # shellcheck source=/dev/null
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          colcon build
          # shellcheck source=/dev/null
          source install/setup.bash
          colcon test --event-handlers console_direct+ --return-code-on-test-failure
