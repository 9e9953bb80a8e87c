# A nine-engined rocket climbs out of its own smoke.
emberwake: 1
time: 6.5
post: {exposure: 1.25, bloom: 0.06, tonemap: aces}
background: sky
sun: {elevation: 5, azimuth: 112, brightness: 1.25}
air: {wind: [2, 0, -1]}
ground: {color: [0.34, 0.31, 0.25]}
camera: {position: [45, 24, 170], target: [0, 43, 0], fov: 36}
bodies:
  pad: {box: [26, 3, 26], position: [0, 1.5, 0], color: [0.35, 0.34, 0.32], roughness: 0.9, panels: 4, collider: true}
  legs:
    {parent: tower, box: [0.5, 72, 0.5], position: [2.2, 36, 2.2], color: [0.12, 0.12, 0.13],
     copies: {count: 4}}
  decks:
    {parent: tower, box: [5.4, 0.5, 5.4], position: [0, 6, 0], color: [0.12, 0.12, 0.13],
     copies: {count: 12, step: [0, 6, 0]}}
  braces:
    {parent: tower, box: [0.25, 7.3, 0.25], position: [0, 3, 2.2], rotation: [0, 0, 36], color: [0.12, 0.12, 0.13],
     copies: {count: 12, step: [0, 6, 0]}}
  tower: {position: [-12, 0, -6]}
  # The parts are modelled nose up, with the nozzles' exits at height 0.
  rocket: {position: [0, 6, 0], velocity: {keys: [[2, [0, 0, 0]], [22, [0, 60, 0]]]}}
  centre_bell: &bell
    parent: rocket
    profile: [[0.46, 0], [0.48, 0], [0.4, 0.6], [0.2, 1.2], [0.2, 1.5]]
    color: [0.15, 0.14, 0.14]
    metal: 1
  bells: {<<: *bell, position: [1.35, 0, 0], copies: {count: 8}}
  booster:
    <<: &paint {parent: rocket, color: [0.82, 0.82, 0.8], roughness: 0.35, panels: 2.2}
    profile: [[0, 1.2], [1.95, 1.2], [1.95, 3], [1.83, 3.4], [1.83, 33]]
  interstage: {<<: *paint, profile: [[1.84, 33], [1.84, 38]], color: [0.03, 0.03, 0.03]}
  upper:
    <<: *paint
    profile: [[1.83, 38], [1.83, 45], [2.5, 46.2], [2.5, 52], [2.1, 54.6], [1.2, 56.6], [0, 57.6]]
effects:
  centre: &engine {type: plume, preset: kerolox, parent: rocket, direction: [0, -1, 0], start: 0.2,
                   length_scale: 1.1, width_scale: 1.8, brightness: 1.8}
  ring: {<<: *engine, position: [1.35, 0, 0], copies: {count: 8}}
  exhaust:
    {type: trail, preset: smoke_trail, parent: rocket, position: [0, -20, 0], direction: [0, -1, 0], start: 4.5,
     speed: 45, drag: 1.5, width: 70, color: [0.5, 0.46, 0.42], opacity: 0.9, glow_time: 0.1}
  # The trench throws the exhaust out to both sides, with the steam of the deluge.
  steam:
    type: particles
    preset: smoke
    position: [9, 4, -4]
    direction: [1, 0.13, -0.15]
    start: 0.4
    copies: {count: 2}
    shape: {sphere: 3}
    rate: 42
    life: [9, 13]
    speed: [20, 78]
    spread: 20
    drag: [0.6, 0.85]
    buoyancy: [1.03, 1.3]
    turbulence: 3
    eddy_size: 14
    size: [24, 50]
    color: [0.86, 0.84, 0.82]
    opacity: 1
    opacity_over_life: [[0, 0], [0.015, 1], [0.6, 0.85], [1, 0]]
    dissolve: 0.55
    spin: [0.02, 0.25]
  skirt:
    {type: particles, preset: smoke, position: [0, 3, 0], start: 2.5, shape: {disc: 9}, radial: true, rate: 26,
     life: [5, 8], speed: [8, 26], spread: 25, drag: [0.6, 0.9], buoyancy: [1.02, 1.15], turbulence: 2, eddy_size: 8,
     size: [14, 27], color: [0.66, 0.6, 0.54], opacity: 0.9}
  sparks:
    {type: particles, preset: sparks, position: [0, 4, 0], start: 0.3, scale: 4, spread: 75, rate: 400}
  ice:
    {type: particles, parent: rocket, position: [0, 22, 0], start: 2, shape: {box: [4, 20, 4]}, rate: 30,
     life: [2, 3], speed: [0.3, 1.5], spread: 180, drag: 0.4, inherit_velocity: 1, sprite: shard,
     size: [0.25, 0.7], spin: [2, 7], color: [0.9, 0.93, 0.96]}
