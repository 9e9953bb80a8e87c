# A fighter in full reheat at dusk. Its engine is an F404.
emberwake: 1
time: 2
post: {exposure: 1.5, bloom: 0.09, tonemap: aces}
background: sky
sun: {elevation: 0.2, azimuth: -130.5, brightness: 2}
ambient: [0.09, 0.1, 0.14]
air: {altitude: 1800}
camera: {parent: ship, position: [7.6, 1.55, 10.2], target: [2.15, 0.5, 0], fov: 29}
bodies:
  ship: {velocity: [-110, 0, 0]}
  # The parts are modelled nose up, with the nozzle's exit at the origin.
  airframe: {parent: ship, rotation: [0, 0, 90]}
  petals:
    parent: airframe
    profile: [[0.44, 0.7], [0.31, 0.02], [0.325, 0], [0.41, 0.3], [0.47, 0.62], [0.47, 0.7]]
    facets: 18
    color: [0.3, 0.27, 0.25]
    metal: 1
    roughness: 0.38
    panels: 0.23
  liner: {parent: airframe, profile: [[0, 0.7], [0.45, 0.7]], color: [0.02, 0.02, 0.02]}
  shroud:
    parent: airframe
    profile: [[0.44, 0.64], [0.485, 0.64], [0.53, 1.0], [0.56, 1.35]]
    color: [0.5, 0.44, 0.38]
    metal: 1
    roughness: 0.3
    panels: 0.36
  fuselage:
    <<: &paint {parent: airframe, color: [0.33, 0.36, 0.4], roughness: 0.4, panels: 0.8}
    profile: [[0.5, 1.35], [0.575, 1.35], [0.66, 2.4], [0.74, 4], [0.78, 6.5], [0.74, 9],
              [0.6, 11], [0.42, 12.6], [0.2, 13.7], [0, 14.3]]
  canopy:
    {parent: airframe, sphere: 1, scale: [0.55, 1.7, 0.42], position: [0.55, 10.2, 0],
     color: [0.25, 0.2, 0.1], metal: 1, roughness: 0.08}
  fin: {<<: *paint, plate: [[0.4, 1.3], [3.1, 0.7], [3.1, 1.7], [0.4, 4.6]], thickness: 0.14}
  wings:
    <<: *paint
    plate: [[0.5, 3.9], [4.5, 3.9], [4.5, 5], [0.5, 8.6]]
    thickness: 0.2
    rotation: [0, 90, 0]
    copies: {count: 2}
  stabilisers:
    <<: *paint
    plate: [[0.5, 1.05], [2.5, 0.55], [2.5, 1.3], [0.5, 3.2]]
    thickness: 0.1
    rotation: [0, 90, 0]
    copies: {count: 2}
effects:
  engine: {type: plume, preset: afterburner, parent: ship, direction: [1, 0, 0]}
