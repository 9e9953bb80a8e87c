# A missile at 2 km/s pitches over, a minute after launch. Its trail runs back for 120 km.
emberwake: 1
time: 62
post: {exposure: 1.1, bloom: 0.06, tonemap: aces}
background: sky
sun: {elevation: 20, azimuth: -25}
air: {altitude: 5000, wind: [0, 0, 12]}
camera: {parent: ship, position: [300, 20, 170], target: [-420, -170, -80], fov: 36}
bodies:
  ship:
    velocity: {keys: [[0, [500, 1936, 0]], [40, [1000, 1732, 0]], [56, [1500, 1323, 0]], [61, [1900, 620, 0]],
                      [62, [1960, 400, 0]]]}
  # The parts are modelled nose up, with the nozzle's exit at the origin.
  rocket: {parent: ship, rotation: {keys: [[0, [0, 0, -14.5]], [40, [0, 0, -30]], [56, [0, 0, -48.6]],
                                          [61, [0, 0, -71.9]], [62, [0, 0, -78.5]]]}}
  bell:
    parent: rocket
    profile: [[1.9, 0], [1.95, 0], [1.5, 1.5], [0.8, 3], [0, 3]]
    color: [0.2, 0.19, 0.18]
    metal: 1
  motor:
    parent: rocket
    profile: [[0, 2.6], [2.1, 2.6], [2.1, 24], [1.5, 27], [1.5, 34], [0.9, 38], [0, 41]]
    color: [0.8, 0.8, 0.78]
    roughness: 0.35
    panels: 2.3
  fins:
    {parent: rocket, plate: [[2, 2.6], [5, 1.5], [5, 4], [2, 8.5]], thickness: 0.3, color: [0.1, 0.1, 0.1],
     copies: {count: 4}}
effects:
  engine: {type: plume, preset: solid, parent: rocket, direction: [0, -1, 0]}
  smoke: {type: trail, preset: smoke_trail, parent: rocket, position: [0, -55, 0]}
