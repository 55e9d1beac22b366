# CARLA's ros-bridge with its example vehicle: bgra8, reliable.
/**:
  ros__parameters:
    image_topic: /carla/ego_vehicle/rgb_front/image
    use_sim_time: true
    detect_frozen: false  # a still scene may render identically
    max_age: 0.5
    max_silence: 3.0  # the simulation may run slower than real time
