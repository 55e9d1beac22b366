# Any simulator that publishes /clock.
/**:
  ros__parameters:
    use_sim_time: true
    detect_frozen: false  # a still scene may render identically
    max_age: 0.5
    max_silence: 3.0  # the simulation may run slower than real time
