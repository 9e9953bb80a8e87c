# A probe on a 30 cm ion engine.
emberwake: 1
time: 2
post: {exposure: 1.3, bloom: 0.07, tonemap: aces}
background: sky
sun: {elevation: 20, azimuth: 55}
air: {altitude: 420000}
camera: {parent: ship, position: [3.4, 1.1, 5.4], target: [0.6, -0.3, 0], fov: 32}
bodies:
  ship: {velocity: [-7660, 0, 0]}
  # The parts are modelled nose up, with the exit at the origin.
  craft: {parent: ship, rotation: [0, 0, 90]}
  grid: {parent: craft, profile: [[0, 0], [0.15, 0.01]], color: [0.1, 0.1, 0.1], metal: 1}
  case:
    parent: craft
    profile: [[0.15, 0.01], [0.15, 0], [0.185, 0], [0.19, 0.02], [0.19, 0.16], [0.1, 0.32], [0.1, 0.45]]
    color: [0.7, 0.7, 0.72]
    metal: 1
    roughness: 0.3
  bus:
    {parent: craft, box: [1.1, 1.4, 1.1], position: [0, 1.12, 0], color: [0.7, 0.7, 0.72], metal: 0.5,
     roughness: 0.5, panels: 0.55}
  dish:
    {parent: craft, profile: [[0, 0], [0.2, 0.02], [0.4, 0.09], [0.55, 0.18]],
     position: [0.58, 1.2, 0], rotation: [0, 0, -70], color: [0.8, 0.8, 0.8]}
  boom: {parent: craft, box: [0.04, 0.04, 2], position: [0, 1.2, 0]}
  arrays:
    {parent: craft, box: [0.02, 1.2, 3.4], position: [0, 1.2, 2.65], copies: {count: 2},
     color: [0.03, 0.05, 0.16], roughness: 0.2, panels: 0.2}
effects:
  engine: {type: plume, preset: ion, parent: craft, direction: [0, -1, 0]}
