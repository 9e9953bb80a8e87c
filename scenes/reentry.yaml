# A crew capsule near peak heating, flying at its trim angle.
emberwake: 1
time: 4
post: {exposure: 1, bloom: 0.04, tonemap: aces}
background: sky
sun: {elevation: -3, azimuth: 250, brightness: 0.8}
air: {altitude: 62000}
camera: {parent: ship, position: [4.5, 2.5, 20], target: [-6, 0.3, 0], fov: 34}
bodies:
  ship: {velocity: [7400, -160, 0]}
  # The parts are modelled with the heat shield down.
  capsule: {parent: ship, rotation: [0, 0, 74]}
  shield:
    parent: capsule
    profile: [[0, 0], [0.25, 0.007], [0.5, 0.027], [0.75, 0.06], [1, 0.108], [1.2, 0.156], [1.4, 0.214], [1.6, 0.281],
              [1.83, 0.372], [1.9, 0.42], [1.945, 0.49], [1.955, 0.57], [1.925, 0.66]]
    color: [0.06, 0.045, 0.04]
    roughness: 0.9
  cabin:
    parent: capsule
    profile: [[1.925, 0.66], [0.8, 2.4], [0.76, 2.4], [0.76, 2.46], [0.52, 2.85], [0.42, 2.9], [0.42, 3.15], [0, 3.15]]
    color: [0.55, 0.55, 0.56]
    metal: 0.5
    roughness: 0.4
    panels: 0.55
effects:
  plasma: {type: reentry, parent: ship}
