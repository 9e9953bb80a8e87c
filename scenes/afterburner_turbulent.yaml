# A reconnaissance aircraft lighting both J58s at dusk.
emberwake: 1
time: 2
post: {exposure: 1.3, bloom: 0.07, tonemap: aces}
background: sky
sun: {elevation: 1.5, azimuth: -70, brightness: 2.2}
ambient: [0.14, 0.16, 0.22]
air: {altitude: 2000}
camera: {parent: ship, position: [12, 5.2, 21], target: [2.4, 0.2, 1], fov: 28}
bodies:
  ship: {velocity: [-90, 0, 0]}
  # The parts are modelled nose up, with the nozzles' exits at height 0.
  airframe: {parent: ship, rotation: [0, 0, 90]}
  petals:
    parent: airframe
    profile: [[0, 0.8], [0.62, 0.8], [0.47, 0.02], [0.5, 0], [0.7, 0.9], [0.8, 1.3]]
    facets: 20
    position: [0, 0, 4]
    copies: {count: 2}
    color: [0.36, 0.32, 0.3]
    metal: 1
    roughness: 0.35
    panels: 0.3
  nacelles:
    <<: &paint {parent: airframe, color: [0.11, 0.12, 0.14], roughness: 0.35, panels: 1.1}
    profile: [[0.7, 1.25], [0.82, 1.25], [0.92, 3], [0.95, 8], [0.8, 11.5], [0.5, 11.5], [0, 13.6]]
    position: [0, 0, 4]
    copies: {count: 2}
  fuselage:
    <<: *paint
    profile: [[0, -1.6], [0.35, 1], [0.7, 4], [0.82, 8], [0.82, 24], [0.5, 28], [0, 31]]
  wing:
    <<: *paint
    plate: [[-3.2, 1.4], [0, 0], [3.2, 1.4], [8.3, 2.2], [8.3, 3.6], [1.8, 15], [1.5, 25], [0, 31],
            [-1.5, 25], [-1.8, 15], [-8.3, 3.6], [-8.3, 2.2], [-3.2, 1.4]]
    thickness: 0.35
    rotation: [0, 90, 0]
  left_fin: &fin
    {<<: *paint, plate: [[0.6, 1.5], [3.3, 1.9], [3.3, 3.9], [0.6, 6.5]], thickness: 0.15,
     position: [0, 0, 4], rotation: [0, 15, 0]}
  right_fin: {<<: *fin, position: [0, 0, -4], rotation: [0, -15, 0]}
effects:
  engine:
    type: plume
    preset: afterburner_turbulent
    parent: ship
    position: [0, 0, 4]
    direction: [1, 0, 0]
    copies: {count: 2, around: [1, 0, 0]}
