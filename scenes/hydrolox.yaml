# A hydrogen stage on one RS-25.
emberwake: 1
time: 2
post: {exposure: 1.3, bloom: 0.05, tonemap: aces}
background: sky
sun: {elevation: 9, azimuth: 20, brightness: 1.3}
air: {altitude: 200}
camera: {parent: ship, position: [-7, -5.5, 22], target: [-1.2, -0.8, 0], fov: 30}
bodies:
  ship: {velocity: [16.38, 11.47, 0]}
  # The parts are modelled nose up, with the nozzle's exit at the origin.
  rocket: {parent: ship, rotation: [0, 0, -55]}
  bell:
    parent: rocket
    profile: [[1.15, 0], [1.18, 0], [1.18, 0.093], [1.14, 0.109], [1.07, 0.682], [0.931, 1.4],
              [0.713, 2.17], [0.38, 2.88], [0.345, 3.1], [0.466, 3.41], [0.466, 4.19]]
    color: [0.24, 0.22, 0.21]
    metal: 1
    roughness: 0.4
    panels: 0.57
  skirt:
    parent: rocket
    profile: [[0, 3.26], [1.84, 3.26], [2.32, 4.06], [2.32, 7.86], [2.07, 7.86]]
    color: [0.05, 0.05, 0.055]
    panels: 1.8
  tank:
    parent: rocket
    profile: [[2.3, 7.86], [2.3, 30.6], [2.07, 32.4], [1.38, 34.4], [0.575, 35.6], [0, 36]]
    color: [0.62, 0.27, 0.09]
    metal: 0
    roughness: 0.35
    panels: 2.5
effects:
  engine: {type: plume, preset: hydrolox, parent: rocket, direction: [0, -1, 0]}
