# A fighter rolls through damp air, and its wing tips draw it out.
emberwake: 1
time: 2.6
post: {exposure: 1.15, bloom: 0.05, tonemap: aces}
background: sky
sun: {elevation: 25, azimuth: 70}
air: {altitude: 4000}
camera: {parent: ship, position: [34, -9, 22], target: [-8, 0, 0], fov: 34}
bodies:
  ship: {velocity: [130, 0, 0]}
  roll: {parent: ship, spin: [2.7, 0, 0]}
  # The parts are modelled nose up, with the nozzle's exit at the origin.
  airframe: {parent: roll, rotation: [0, 0, -90]}
  fuselage:
    <<: &paint {parent: airframe, color: [0.33, 0.36, 0.4], roughness: 0.4, panels: 0.8}
    profile: [[0, 0.6], [0.31, 0], [0.5, 0.7], [0.66, 2.4], [0.78, 6.5], [0.74, 9], [0.42, 12.6], [0, 14.3]]
  canopy:
    {parent: airframe, sphere: 1, scale: [0.55, 1.7, 0.42], position: [-0.55, 10.2, 0],
     color: [0.25, 0.2, 0.1], metal: 1, roughness: 0.08}
  fin: {<<: *paint, plate: [[0.4, 1.3], [3.1, 0.7], [3.1, 1.7], [0.4, 4.6]], thickness: 0.14, rotation: [0, 180, 0]}
  wings:
    {<<: *paint, plate: [[0.5, 3.9], [4.5, 3.9], [4.5, 5], [0.5, 8.6]], thickness: 0.2, rotation: [0, 90, 0],
     copies: {count: 2}}
  stabilisers:
    {<<: *paint, plate: [[0.5, 1.05], [2.5, 0.55], [2.5, 1.3], [0.5, 3.2]], thickness: 0.1,
     rotation: [0, 90, 0], copies: {count: 2}}
effects:
  tips: {type: trail, preset: vortex, parent: airframe, position: [0, 4, 4.5], copies: {count: 2}}
  engine: {type: plume, preset: afterburner, parent: airframe, direction: [0, -1, 0]}
