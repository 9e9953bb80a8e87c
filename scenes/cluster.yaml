# A booster on 33 Raptors, in three rings. A few metres out their jets merge, and behave as one.
emberwake: 1
time: 2
post: {exposure: 0.8, bloom: 0.05, tonemap: aces}
background: sky
sun: {elevation: 9, azimuth: 40}
air: {altitude: 1200}
camera: {parent: ship, position: [-45, -50, 115], target: [-28, -11, 0], fov: 30}
bodies:
  ship: {velocity: [93, 37, 0]}
  # The parts are modelled nose up, with the nozzles' exits at height 0.
  rocket: {parent: ship, rotation: [0, 0, -68]}
  centre_bells: &bell
    parent: rocket
    profile: [[0.65, 0], [0.666, 0], [0.666, 0.048], [0.647, 0.056], [0.605, 0.352], [0.527, 0.72],
              [0.403, 1.12], [0.215, 1.49], [0.195, 1.6], [0.263, 1.76], [0.263, 2.16]]
    color: [0.2, 0.19, 0.19]
    metal: 1
    roughness: 0.4
    position: [0.85, 0, 0]
    copies: {count: 3}
  middle_bells: {<<: *bell, position: [2.5, 0, 0], copies: {count: 10}}
  outer_bells: {<<: *bell, position: [4.3, 0, 0], copies: {count: 20}}
  tank:
    parent: rocket
    profile: [[0, 1.6], [4.8, 1.6], [4.8, 3.6], [4.5, 4.4], [4.5, 70], [0, 72]]
    color: [0.7, 0.7, 0.72]
    metal: 1
    roughness: 0.38
    panels: 1.8
effects:
  centre: &engine
    {type: plume, preset: methalox, parent: rocket, direction: [0, -1, 0], brightness: 0.3, cell_count: 1.5,
     position: [0.85, 0, 0], copies: {count: 3}}
  middle: {<<: *engine, position: [2.5, 0, 0], copies: {count: 10}}
  outer: {<<: *engine, position: [4.3, 0, 0], copies: {count: 20}}
  merged:
    {type: plume, preset: methalox, parent: rocket, direction: [0, -1, 0], position: [0, 1.5, 0], exit_diameter: 8.6,
     length: 125, cell_length: 21, disk_distance: 30, cell_count: 3, shock_pinch: 0.12, shock_brightness: 5, disk_size: 0.7, disk_length: 0.45, shock_color: [1, 0.6, 0.5],
     throat_brightness: 0, band_brightness: 1.1, band_color: [0.7, 0.3, 1], tail_color: [1, 0.3, 0.22],
     soot: 0.3, flame_temperature: 2550, afterburning: 1, turbulence: 1, eddy_bite: 0.9}
