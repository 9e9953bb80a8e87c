# A twin-engined airliner at its cruising height.
emberwake: 1
time: 30
post: {exposure: 1.3, bloom: 0.04, tonemap: aces}
background: sky
sun: {elevation: 18, azimuth: 40}
air: {altitude: 9000, wind: [0, 0, -6]}
camera: {parent: ship, position: [70, -80, 215], target: [-140, 2, 0], fov: 44}
bodies:
  ship: {velocity: [240, 0, 0]}
  # The parts are modelled nose up, with their backs toward -X.
  airframe: {parent: ship, rotation: [0, 0, -90]}
  fuselage:
    <<: &paint {parent: airframe, color: [0.82, 0.83, 0.85], roughness: 0.3, panels: 3}
    profile: [[0, -32], [0.7, -31], [2.2, -23], [3, -15], [3, 22], [2.5, 26.5], [1.4, 29.5], [0, 31]]
  wings:
    <<: *paint
    plate: [[2, -5], [10, -5.5], [30, -13], [30, -11], [10, 2], [2, 7.5]]
    thickness: 1
    rotation: [0, 90, 0]
    copies: {count: 2}
  stabilisers:
    <<: *paint
    plate: [[0.5, -29], [10.5, -32], [10.5, -30], [0.5, -22.5]]
    thickness: 0.45
    rotation: [0, 90, 0]
    copies: {count: 2}
  fin:
    {<<: *paint, plate: [[1, -28], [12, -31], [12, -28], [1, -18]], thickness: 0.5, rotation: [0, 180, 0],
     color: [0.05, 0.12, 0.4]}
  nacelles:
    <<: *paint
    profile: [[0, 0], [0.9, 1.5], [1.5, 2], [1.85, 5], [1.6, 8], [1.45, 8], [0, 7]]
    position: [2, 0, 9.6]
    copies: {count: 2, step: [0, 0, -19.2]}
effects:
  contrails:
    {type: trail, preset: contrail, parent: ship, position: [0, -2, 9.6],
     copies: {count: 2, step: [0, 0, -19.2]}}
