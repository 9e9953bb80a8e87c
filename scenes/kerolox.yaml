# A small launcher on one Merlin 1D, soon after lift-off.
emberwake: 1
time: 2
post: {exposure: 1.2, bloom: 0.05, tonemap: aces}
background: sky
sun: {elevation: 18, azimuth: 50}
air: {altitude: 1500}
camera: {parent: ship, position: [-11, -7, 30], target: [-7, -3.4, 0], fov: 30}
bodies:
  ship: {velocity: [79.47, 42.25, 0]}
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
