# Gazebo through ros_gz, with the sensor's topic bridged as /camera, and /clock bridged too.
/**:
  ros__parameters:
    image_topic: /camera
    use_sim_time: true
    detect_frozen: false  # a still scene may render identically
    max_age: 0.5
    max_silence: 3.0  # the simulation may run slower than real time
