# A Space Shuttle booster.
emberwake: 1
time: 2
post: {exposure: 1.1, bloom: 0.08, tonemap: aces}
background: sky
sun: {elevation: 35, azimuth: 30}
air: {altitude: 2500}
camera: {parent: ship, position: [-30, -50, 260], target: [-75, -39, 0], fov: 30}
bodies:
  ship: {velocity: [132.4, 70.42, 0]}
  # The parts are modelled nose up, with the nozzle's exit at the origin.
  rocket: {parent: ship, rotation: [0, 0, -62]}
  bell:
    parent: rocket
    profile: [[1.9, 0], [1.95, 0], [1.95, 0.096], [1.89, 0.112], [1.77, 0.704], [1.54, 1.44],
              [1.18, 2.24], [0.627, 2.98], [0.57, 3.2], [0.769, 3.52], [0.769, 4.32]]
    color: [0.24, 0.22, 0.21]
    metal: 1
    roughness: 0.4
    panels: 0.95
  skirt:
    parent: rocket
    profile: [[0, 3.36], [1.68, 3.36], [2.12, 4.1], [2.12, 7.56], [1.89, 7.56]]
    color: [0.05, 0.05, 0.055]
    panels: 1.7
  tank:
    parent: rocket
    profile: [[2.1, 7.56], [2.1, 39.1], [1.89, 41.4], [1.26, 43.9], [0.525, 45.5], [0, 46]]
    color: [0.8, 0.8, 0.78]
    metal: 0
    roughness: 0.35
    panels: 2.3
effects:
  engine: {type: plume, preset: solid, parent: rocket, direction: [0, -1, 0]}
  smoke: {type: trail, preset: smoke_trail, parent: rocket, position: [0, -32, 0], direction: [0, -1, 0],
          speed: 160, drag: 1.5}
