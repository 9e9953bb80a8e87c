# A heavy stage on one F-1. Turbine exhaust lines its nozzle, and veils the flame at first.
emberwake: 1
time: 2
post: {exposure: 1.2, bloom: 0.05, tonemap: aces}
background: sky
sun: {elevation: 25, azimuth: 30}
air: {altitude: 600}
camera: {parent: ship, position: [-30, -20, 85], target: [-20, -9, 0], fov: 30}
bodies:
  ship: {velocity: [44.15, 23.47, 0]}
  # The parts are modelled nose up, with the nozzle's exit at the origin.
  rocket: {parent: ship, rotation: [0, 0, -62]}
  bell:
    parent: rocket
    profile: [[1.8, 0], [1.84, 0], [1.84, 0.129], [1.79, 0.15], [1.67, 0.946], [1.46, 1.94],
              [1.12, 3.01], [0.594, 4], [0.54, 4.3], [0.729, 4.73], [0.729, 5.8]]
    color: [0.24, 0.22, 0.21]
    metal: 1
    roughness: 0.4
    panels: 0.9
  skirt:
    parent: rocket
    profile: [[0, 4.51], [2.64, 4.51], [3.33, 5.67], [3.33, 11.1], [2.97, 11.1]]
    color: [0.05, 0.05, 0.055]
    panels: 2.6
  tank:
    parent: rocket
    profile: [[3.3, 11.1], [3.3, 51], [2.97, 54], [1.98, 57.3], [0.825, 59.4], [0, 60]]
    color: [0.8, 0.8, 0.78]
    metal: 0
    roughness: 0.35
    panels: 3.6
  fins:
    parent: rocket
    plate: [[2.97, 5.82], [6.93, 4.17], [6.93, 6.81], [2.97, 12.4]]
    thickness: 0.46
    rotation: [0, 35, 0]
    copies: {count: 4}
    color: [0.5, 0.5, 0.52]
    panels: 2.6
effects:
  engine: {type: plume, preset: kerolox_heavy, parent: rocket, direction: [0, -1, 0]}
