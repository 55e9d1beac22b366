# AWSIM's traffic light camera: bgr8 at 10 Hz, best effort.
/**:
  ros__parameters:
    image_topic: /sensing/camera/traffic_light/image_raw
    use_sim_time: true
    detect_frozen: false  # a still scene may render identically
    max_age: 0.5
    max_silence: 3.0  # the simulation may run slower than real time
