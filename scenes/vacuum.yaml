# An upper stage in orbit, on a Merlin Vacuum whose nozzle glows.
emberwake: 1
time: 2
post: {exposure: 1.3, bloom: 0.06, tonemap: aces}
background: sky
sun: {elevation: 12, azimuth: 60}
air: {altitude: 220000}
camera: {parent: ship, position: [-8, 2, 42], target: [-4, -3.5, 0], fov: 35}
bodies:
  ship: {velocity: [7328, 1030, 0]}
  # The parts are modelled nose up, with the nozzle's exit at the origin.
  rocket: {parent: ship, rotation: [0, 0, -82]}
  bell:
    parent: rocket
    profile: [[1.65, 0], [1.69, 0], [1.69, 0.117], [1.64, 0.137], [1.53, 0.858], [1.34, 1.75],
              [1.02, 2.73], [0.544, 3.63], [0.495, 3.9], [0.668, 4.29], [0.668, 5.27]]
    color: [0.24, 0.22, 0.21]
    metal: 1
    roughness: 0.4
    panels: 0.82
    emission: [3, 0.9, 0.25]
  skirt:
    parent: rocket
    profile: [[0, 4.09], [1.46, 4.09], [1.85, 4.74], [1.85, 7.75], [1.65, 7.75]]
    color: [0.05, 0.05, 0.055]
    panels: 1.5
  tank:
    parent: rocket
    profile: [[1.83, 7.75], [1.83, 18.7], [1.65, 19.8], [1.1, 21], [0.458, 21.8], [0, 22]]
    color: [0.8, 0.8, 0.78]
    metal: 0
    roughness: 0.35
    panels: 2
effects:
  engine: {type: plume, preset: vacuum, parent: rocket, direction: [0, -1, 0]}
