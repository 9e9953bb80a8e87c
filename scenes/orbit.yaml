# A tank bursts beside a station. With no air to slow it, the wreckage expands in straight lines and keeps pace.
emberwake: 1
time: 0.33
post: {exposure: 1.3, bloom: 0.06, tonemap: aces}
background: sky
sun: {elevation: 32, azimuth: 105, brightness: 1.5}
ambient: [0, 0, 0]
planet: {radius: 6371000}
air: {altitude: 410000}
camera: {parent: station, position: [40, 22, 58], target: [-4, 1, 0], fov: 35, roll: -14}
bodies:
  station: {velocity: [7667, 0, 0]}
  # The modules are modeled upright, and turned to lie along the orbit.
  spine: {parent: station, position: [-14, 0, 0], rotation: [0, 0, -90]}
  modules:
    <<: &hull {color: [0.72, 0.72, 0.7], metal: 0.35, roughness: 0.42, panels: 1.1}
    parent: spine
    profile: &module [[0, 0], [1, 0], [1, 0.6], [1.9, 1.2], [2.15, 1.6], [2.15, 7.4], [1.9, 7.8], [1, 8.4], [1, 9], [0, 9]]
    position: [0, -16, 0]
    copies: {count: 4, step: [0, 9, 0]}
  laboratories: {<<: *hull, parent: spine, profile: *module, position: [0, 7, 1.6], rotation: [90, 0, 0], copies: {count: 2}}
  truss: {parent: station, position: [-19, 4, 0]}
  chords:
    <<: &frame {parent: truss, color: [0.6, 0.6, 0.6], metal: 0.6, roughness: 0.4}
    box: [0.2, 0.2, 64]
    position: [1, 0, 0]
    copies: {count: 2}
  ridge: {<<: *frame, box: [0.2, 0.2, 64], position: [0, -1.7, 0]}
  diagonals: {<<: *frame, box: [0.12, 0.12, 2.9], position: [0, 0, -31], rotation: [0, 45, 0], copies: {count: 32, step: [0, 0, 2]}}
  struts: {<<: *frame, box: [0.12, 2, 0.12], position: [0.5, -0.85, -32], rotation: [0, 0, -30], copies: {count: 33, step: [0, 0, 2]}}
  equipment: {<<: *hull, parent: truss, box: [1.7, 1.3, 2.6], position: [0, -0.4, -20], copies: {count: 7, step: [0, 0, 6.5]}}
  far_arrays:
    <<: &array {parent: truss, box: [28, 0.06, 4.4], color: [0.03, 0.045, 0.13], metal: 0.4, roughness: 0.35, panels: 1.6}
    position: [0, 0.6, -30]
    rotation: [0, 0, -28]
    copies: {count: 2, step: [0, 0, 6]}
  near_arrays: {<<: *array, position: [0, 0.6, 24], rotation: [0, 0, -28], copies: {count: 2, step: [0, 0, 6]}}
  far_ribs: &ribs
    {parent: truss, box: [0.07, 0.1, 10.4], position: [-12.36, 7.17, -27], rotation: [0, 0, -28], color: [0.55, 0.36, 0.12], metal: 0.5,
     copies: {count: 15, step: [1.766, -0.939, 0]}}
  near_ribs: {<<: *ribs, position: [-12.36, 7.17, 27]}
  radiators: {<<: *hull, parent: truss, box: [13, 0.1, 2.8], position: [-8, 0, -14], metal: 0, panels: 1.6, copies: {count: 3, step: [0, 0, 3.2]}}
effects:
  blast: {type: particles, preset: explosion, parent: station, position: [13, 1, 3]}
  wreckage:
    {type: particles, parent: station, position: [13, 1, 3], burst: 260, life: 30, speed: [8, 60], spread: 180, inherit_velocity: 1,
     sprite: shard, size: [0.15, 0.9], spin: [2, 14], color: [0.75, 0.72, 0.65]}
