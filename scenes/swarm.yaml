# 2,048 afterburners at every distance and heading, from tens of pixels wide to a speck.
emberwake: 1
time: 2
post: {exposure: 1.5, bloom: 0.05, tonemap: aces}
camera: {position: [0, 0, 0], target: [0, 0, -1], fov: 40}
effects:
  near: &engine
    type: plume
    preset: afterburner
    direction: [1, 0, 0]
    position: [0, 0, -70]
    copies: {count: 48, scatter: [55, 30, 60], tilt: 120}
  middle:
    {<<: *engine, seed: 1, position: [0, 0, -220], copies: {count: 500, scatter: [170, 95, 180], tilt: 120}}
  far:
    {<<: *engine, seed: 2, position: [0, 0, -750], copies: {count: 1500, scatter: [500, 280, 700], tilt: 120}}
