# The defaults of perception and the arbiter. Copy what you want to change.
/**:
  ros__parameters:
    # ONNX file of the scene network; empty for the shipped one.
    light_state_model: ""
    # ONNX file of the light colour model; empty for the shipped one.
    light_color_model: ""
    # ONNX file of the sign model; empty for the shipped one.
    sign_model: ""
    # Threads that onnxruntime may use.
    threads: 1
    # onnxruntime providers by preference, with commas: CPU, OpenVINO, CUDA, TensorRT.
    providers: "CPU"
    # Zoom for the scene network: more sees further, less is faster.
    scene_scale: 1.0
    # Least detector score of a light or sign that is read.
    min_score: 0.25
    # Most lights read in a frame. Faint ones, then greens, are dropped first.
    max_lights: 12
    # Most signs read in a frame. The weakest are dropped first.
    max_signs: 6
    # Seconds after which map regions are stale.
    region_timeout: 1.0
    # Treat a frame with the same pixels as the last as a dropout.
    detect_frozen: true
    # The camera's Image or CompressedImage topic.
    image_topic: "image"
    # QoS of the image subscription; auto matches the publisher.
    reliability: "auto"
    # Where the vehicle means to go.
    direction: "straight"
    # Least confidence in green, of each network.
    min_confidence: 0.7
    # Distinct frames on which green must hold.
    confirm_frames: 3
    # Seconds that those frames must span.
    confirm_time: 0.15
    # Seconds after its stamp at which a frame is stale.
    max_age: 0.3
    # Steady-clock seconds after its arrival at which it is stale.
    max_silence: 0.3
    # Seconds by which a stamp may be ahead of the clock.
    max_future: 0.15
    # Seconds for which green outlasts a dropout.
    bridge_time: 0.15
    # Seconds for which a lost light is held.
    hold_time: 5.0
    # Seconds without a governing light before the decision is none.
    none_after: 0.5
    # Report an unconfirmed green as red instead of unknown.
    unconfirmed_is_red: false
    # Seconds after which a direction hint is stale.
    direction_timeout: 1.0
    # For several cameras, each one's namespace and focal length in pixels: wide=900,tele=3600.
    cameras: ""
