# An aircraft dropping decoy flares.
emberwake: 1
time: 5
post: {exposure: 1.4, bloom: 0.08, tonemap: aces}
background: sky
sun: {elevation: 7, azimuth: 60, brightness: 1.5}
air: {altitude: 2500}
camera: {parent: ship, position: [58, -26, 88], target: [-30, -13, 0], fov: 34}
bodies:
  ship: {velocity: [75, 0, 0]}
  # The parts are modelled nose up.
  airframe: {parent: ship, rotation: [0, 0, -90]}
  fuselage:
    <<: &paint {parent: airframe, color: [0.36, 0.39, 0.42], roughness: 0.45, panels: 1.5}
    profile: [[0, -13], [0.6, -12], [1.9, -4], [2, 9], [1.6, 12], [0.7, 13.6], [0, 14]]
  wings: {<<: *paint, plate: [[0, 0], [19, 1.6], [19, 3.6], [0, 5]], thickness: 0.7, rotation: [0, 90, 0], copies: {count: 2}}
  tail: {<<: *paint, plate: [[0, -12.6], [7, -12], [7, -10.6], [0, -8.6]], thickness: 0.3, rotation: [0, 90, 0], copies: {count: 2}}
  fin: {<<: *paint, plate: [[0, -12.6], [0, -6.5], [-7, -10.5], [-7, -12.4]], thickness: 0.4}
effects:
  flares: {type: particles, preset: flares, parent: ship, position: [-3, -2, 0], direction: [-0.2, -1, 0]}
