# A stony fireball two metres across, with chips that it has shed.
emberwake: 1
time: 3
post: {exposure: 0.7, bloom: 0.05, tonemap: aces}
background: sky
sun: {elevation: -10.5, azimuth: 230, brightness: 2}
air: {altitude: 78000}
camera: {parent: path, position: [19, 3, 24], target: [-8, 0.5, 0], fov: 36}
bodies:
  path: {velocity: [15000, -4400, 0]}
  rock: {parent: path, spin: [0.7, 0.4, 1.1]}
  lumps:
    <<: &stone {color: [0.08, 0.07, 0.06], roughness: 1, facets: 7, panels: 0.3}
    parent: rock
    profile: [[0, -0.9], [0.5, -0.75], [0.8, -0.2], [0.65, 0.45], [0.3, 0.8], [0, 0.85]]
    copies: {count: 6, scatter: [0.9, 0.6, 0.6], tilt: 180}
  chip:
    <<: *stone
    parent: path
    profile: [[0, -0.22], [0.17, -0.12], [0.2, 0.08], [0, 0.25]]
    velocity: [-3.5, 0.1, 0.4]
    spin: [3, 1, 2]
  flake:
    <<: *stone
    parent: path
    profile: [[0, -0.1], [0.13, -0.05], [0.1, 0.08], [0, 0.12]]
    velocity: [-6, 2.8, 0.8]
    spin: [1, 4, 2]
effects:
  fireball: {type: reentry, preset: meteor, parent: rock}
  chip: {type: reentry, preset: meteor, parent: chip, embers: 80}
  flake: {type: reentry, preset: meteor, parent: flake, embers: 40}
