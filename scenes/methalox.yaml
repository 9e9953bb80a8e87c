# A steel test vehicle on one Raptor 2, at twilight.
emberwake: 1
time: 2
post: {exposure: 1.3, bloom: 0.06, tonemap: aces}
background: sky
sun: {elevation: 2.5, azimuth: 60, brightness: 2.2}
ambient: [0.07, 0.08, 0.11]
air: {altitude: 1800}
camera: {parent: ship, position: [-13, -7, 38], target: [-10, -4, 0], fov: 30}
bodies:
  ship: {velocity: [27.82, 11.24, 0]}
  # The parts are modelled nose up, with the nozzle's exit at the origin.
  rocket: {parent: ship, rotation: [0, 0, -68]}
  bell:
    parent: rocket
    profile: [[0.65, 0], [0.666, 0], [0.666, 0.048], [0.647, 0.056], [0.605, 0.352], [0.527, 0.72],
              [0.403, 1.12], [0.215, 1.49], [0.195, 1.6], [0.263, 1.76], [0.263, 2.16]]
    color: [0.24, 0.22, 0.21]
    metal: 1
    roughness: 0.4
    panels: 0.33
  skirt:
    parent: rocket
    profile: [[0, 1.68], [1.36, 1.68], [1.72, 2.28], [1.72, 5.08], [1.53, 5.08]]
    color: [0.05, 0.05, 0.055]
    panels: 1.4
  tank:
    parent: rocket
    profile: [[1.7, 5.08], [1.7, 18.7], [1.53, 19.8], [1.02, 21], [0.425, 21.8], [0, 22]]
    color: [0.7, 0.7, 0.72]
    metal: 1
    roughness: 0.35
    panels: 1.9
  fins:
    parent: rocket
    plate: [[1.53, 2.38], [3.57, 1.53], [3.57, 2.89], [1.53, 5.78]]
    thickness: 0.24
    rotation: [0, 35, 0]
    copies: {count: 4}
    color: [0.5, 0.5, 0.52]
    panels: 1.4
effects:
  engine: {type: plume, preset: methalox, parent: rocket, direction: [0, -1, 0]}
