# A winged orbiter at 40 degrees of attack, with its body flap trimming.
emberwake: 1
time: 4
post: {exposure: 1.7, bloom: 0.04, tonemap: aces}
background: sky
sun: {elevation: 0, azimuth: 300, brightness: 0.45}
air: {altitude: 60000}
camera: {parent: ship, position: [-22, 11, 74], target: [-9, 1.5, 0], fov: 32}
bodies:
  ship: {velocity: [7300, -90, 0]}
  banked: {parent: ship, rotation: [27, 0, 0]}
  # The parts are modelled nose up, with their backs toward -X.
  airframe: {parent: banked, rotation: [0, 0, -50]}
  fuselage:
    <<: &white {parent: airframe, color: [0.45, 0.46, 0.48], roughness: 0.7, panels: 1.4}
    profile: [[0, -15], [2.7, -15], [2.7, 6], [2.66, 8], [2.52, 10], [2.28, 12], [1.95, 13.8], [1.55, 15.3],
              [1.1, 16.5], [0.8, 17.05], [0.55, 17.33], [0.28, 17.5], [0, 17.55]]
    position: [-1.3, 0, 0]
  belly:
    <<: &tiles {parent: airframe, color: [0.035, 0.035, 0.04], roughness: 0.8, panels: 0.6}
    profile: [[0, -15.1], [3, -15.1], [3.05, 4], [2.9, 8], [2.65, 10.5], [2.3, 12.6], [1.85, 14.5], [1.3, 16],
              [0.8, 16.9], [0.4, 17.3], [0, 17.4]]
    scale: [0.62, 1, 1]
    position: [0.02, 0, 0]
    rotation: [0, 0, 1.8]
  wings:
    <<: *tiles
    plate: [[0, -14], [11.8, -13.2], [11.9, -11], [11, -9], [5.2, -3.2], [4.2, -0.8], [2.6, 9], [0, 9]]
    thickness: 1.3
    rotation: [0, 90, 0]
    copies: {count: 2}
  fin: {<<: *white, plate: [[3, -14.6], [11.5, -18.5], [11.5, -16], [3, -7.5]], thickness: 0.7, rotation: [0, 180, 0]}
  pods:
    <<: *white
    profile: [[0, -15.6], [1.15, -15.4], [1.3, -12], [1.1, -10.4], [0.6, -9.3], [0, -9]]
    position: [-3.1, 0, 1.7]
    copies: {count: 2, step: [0, 0, -3.4]}
  bells:
    parent: airframe
    profile: [[1.15, -17.9], [1, -17], [0.7, -15.9], [0.4, -15]]
    position: [-0.8, 0, 1.35]
    copies: {count: 2, step: [0, 0, -2.7]}
    color: [0.2, 0.2, 0.2]
    metal: 1
  hinge: {parent: airframe, position: [1.5, -15, 0], rotation: {keys: [[0, [0, 0, 2]], [4, [0, 0, 14]], [8, [0, 0, 4]]]}}
  flap: {<<: *tiles, parent: hinge, plate: [[-2.8, 0], [-2.6, -2.6], [2.6, -2.6], [2.8, 0]], thickness: 0.4, rotation: [0, 90, 0]}
effects:
  plasma: {type: reentry, parent: ship, embers: 250, brightness: 0.8, wall_brightness: 1.8, vapour: 0, streamer_length: 2}
