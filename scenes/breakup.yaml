# A spent upper stage that tumbles and comes apart. Each piece is a part of the stage's hull until its own
# re-entry starts. Try --time 0.5, 2 and 5.
emberwake: 1
time: 3.4
post: {exposure: 1, bloom: 0.04, tonemap: aces}
background: sky
sun: {elevation: -5, azimuth: 275, brightness: 0.6}
air: {altitude: 60000}
camera: {parent: ship, position: [20, 6, 48], target: [-11, -0.5, 0], fov: 34}
bodies:
  ship: {velocity: [7300, -250, 0]}
  stage: {parent: ship, rotation: [15, 0, -95], spin: [0.05, 0.08, 0.14]}
  tank:
    <<: &alloy {parent: stage, color: [0.45, 0.44, 0.42], metal: 0.6, roughness: 0.5, panels: 0.9}
    profile: [[0, -3.6], [0.9, -3.45], [1.5, -3.05], [1.8, -2.4], [1.8, 2], [1.5, 2.65], [0.9, 3.05], [0, 3.2]]
  adapter:
    <<: *alloy
    profile: [[1.8, -1.2], [1.8, -0.2], [1, 1.1], [0.9, 1.1], [1.7, -0.2], [1.7, -1.2]]
    position: [0, 3.2, 0]
    velocity: {keys: [[1, [0, 0, 0]], [1.3, [-3, 1, 0]], [8, [-7, -20, 3]]]}
    spin: {keys: [[1, [0, 0, 0]], [1.5, [0.5, 0, 0.7]]]}
  engine:
    <<: *alloy
    profile: [[1.3, -1.9], [1.1, -1], [0.75, -0.1], [0.25, 0.7], [0.3, 1], [0.55, 1.2], [0.55, 1.7], [0, 1.7]]
    position: [0, -5.2, 0]
    color: [0.15, 0.14, 0.14]
    velocity: {keys: [[1.2, [0, 0, 0]], [1.5, [3, -1.5, 1]], [8, [6, -16, -3]]]}
    spin: {keys: [[1.2, [0, 0, 0]], [1.7, [0.9, 0, -0.6]]]}
  bottle:
    <<: *alloy
    sphere: 0.45
    position: [1.2, -3.7, 0.3]
    velocity: {keys: [[0.8, [0, 0, 0]], [1, [3.4, 4, 1]], [8, [4, 2, 1]]]}
  flask:
    <<: *alloy
    sphere: 0.35
    position: [-1.2, -3.7, 0.4]
    velocity: {keys: [[0.6, [0, 0, 0]], [0.8, [-2.2, -2, 2]], [8, [-2, -14, 4]]]}
  avionics:
    <<: *alloy
    box: [0.5, 0.9, 0.7]
    position: [0, -3.8, -1.2]
    velocity: {keys: [[1.5, [0, 0, 0]], [1.8, [0.5, -6, -4]], [8, [2, -40, -6]]]}
    spin: {keys: [[1.5, [0, 0, 0]], [2, [2, 1, 3]]]}
  skin:
    <<: *alloy
    plate: [[-0.8, -1.2], [0.2, -0.9], [0.9, -1.3], [0.6, 0.2], [0.8, 1.1], [-0.5, 0.8]]
    thickness: 0.06
    position: [0, 0.5, 1.8]
    velocity: {keys: [[1.4, [0, 0, 0]], [1.7, [-3, -7, 3]], [8, [-12, -50, 6]]]}
    spin: {keys: [[1.4, [0, 0, 0]], [1.9, [3, 1, 0.5]]]}
effects:
  stage:
    # Burning metal outshines the air.
    <<: &plasma {type: reentry, vapour: 1.8, wall_brightness: 2, embers: 300, wake_length: 18,
                 streamer_color: [1, 0.24, 0.11], wake_color: [1.5, 0.5, 0.12], trail_color: [1.2, 0.25, 0.07]}
    parent: stage
    vapour: 0.2
    embers: 800
    streamer_color: [1, 0.18, 0.2]
  flask: {<<: *plasma, parent: flask, start: 0.6, vapour: 3, brightness: 1.5}
  bottle: {<<: *plasma, parent: bottle, start: 0.8, vapour: 3, brightness: 1.5}
  adapter: {<<: *plasma, parent: adapter, start: 1.1}
  engine: {<<: *plasma, parent: engine, start: 1.3}
  # Copper burns green, and aluminium blue-white.
  avionics: {<<: *plasma, parent: avionics, start: 1.5, streamer_color: [0.2, 0.8, 0.45], vapour: 3}
  skin: {<<: *plasma, parent: skin, start: 1.4, streamer_color: [0.3, 0.33, 0.6], vapour: 3, wall_brightness: 0.5}
