# One Merlin 1D climbing from sea level to 120 km in 12 seconds. Try --time 0, 2, 7 and 12.
emberwake: 1
time: 7
post: {exposure: 1.2, bloom: 0.05, tonemap: aces}
background: sky
sun: {elevation: 18, azimuth: 50}
air: {altitude: {keys: [[0, 0], [2, 5000], [5, 28000], [7, 50000], [12, 120000]]}}
camera: {parent: ship, position: [-14, -4, 75], target: [-10, -5, 0], fov: 30}
bodies:
  ship: {velocity: {keys: [[0, [0, 0, 0]], [12, [2650, 1410, 0]]]}}
  # The parts are modelled nose up, with the nozzle's exit at the origin.
  rocket: {parent: ship, rotation: [0, 0, -62]}
  bell:
    parent: rocket
    profile: [[0.46, 0], [0.471, 0], [0.471, 0.0375], [0.458, 0.0438], [0.428, 0.275], [0.373, 0.562],
              [0.285, 0.875], [0.152, 1.16], [0.138, 1.25], [0.186, 1.38], [0.186, 1.69]]
    color: [0.24, 0.22, 0.21]
    metal: 1
    roughness: 0.4
    panels: 0.23
  skirt:
    parent: rocket
    profile: [[0, 1.31], [0.76, 1.31], [0.959, 1.65], [0.959, 3.21], [0.855, 3.21]]
    color: [0.05, 0.05, 0.055]
    panels: 0.76
  tank:
    parent: rocket
    profile: [[0.95, 3.21], [0.95, 17], [0.855, 18], [0.57, 19.1], [0.237, 19.8], [0, 20]]
    color: [0.8, 0.8, 0.78]
    metal: 0
    roughness: 0.35
    panels: 1
  fins:
    parent: rocket
    plate: [[0.855, 1.68], [1.99, 1.21], [1.99, 1.96], [0.855, 3.58]]
    thickness: 0.13
    rotation: [0, 35, 0]
    copies: {count: 4}
    color: [0.5, 0.5, 0.52]
    panels: 0.76
effects:
  engine: {type: plume, preset: kerolox, parent: rocket, direction: [0, -1, 0]}
