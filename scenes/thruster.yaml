# A service module firing short pulses from two R-4Ds.
emberwake: 1
time: 2
post: {exposure: 1.3, bloom: 0.05, tonemap: aces}
background: sky
sun: {elevation: 16, azimuth: -60}
air: {altitude: 420000}
camera: {parent: ship, position: [1.3, 0.6, 3.2], target: [0.3, -0.15, 0], fov: 35}
bodies:
  ship: {velocity: [-7660, 0, 0]}
  # The parts are modelled nose up, with the exit at the origin.
  craft: {parent: ship, rotation: [0, 0, 90]}
  bell: &bell
    parent: craft
    profile: [[0.071, 0], [0.0728, 0], [0.0728, 0.006], [0.0706, 0.007], [0.066, 0.044], [0.0575, 0.09],
              [0.044, 0.14], [0.0234, 0.186], [0.0213, 0.2], [0.0288, 0.22], [0.0288, 0.27]]
    color: [0.3, 0.28, 0.3]
    metal: 1
    roughness: 0.35
  side_bell: {<<: *bell, position: [0.33, 0.33, 0], rotation: [0, 0, 90]}
  pod:
    {parent: craft, box: [0.3, 0.26, 0.22], position: [-0.04, 0.36, 0], color: [0.7, 0.7, 0.7],
     panels: 0.15}
  module:
    parent: craft
    profile: [[0, 0.1], [0.8, 0.1], [0.95, 0.25], [0.95, 3.5], [0.3, 4.6], [0, 4.7]]
    position: [-1.12, 0, 0]
    color: [0.75, 0.75, 0.77]
    metal: 0.6
    roughness: 0.35
    panels: 0.4
effects:
  engine:
    type: plume
    preset: thruster
    parent: craft
    direction: [0, -1, 0]
    throttle: {keys: [[0, 1], [0.1, 1], [0.1, 0], [0.38, 0], [0.38, 1], [0.5, 1]], loop: true}
  side:
    type: plume
    preset: thruster
    parent: craft
    position: [0.33, 0.33, 0]
    direction: [1, 0, 0]
    throttle: {keys: [[0, 0], [0.6, 0], [0.6, 1], [0.72, 1], [0.72, 0], [1.1, 0]], loop: true}
