# A dogfight among cumulus, in haze, seen through a canopy.
emberwake: 1
time: 6
post: {exposure: 1.25, bloom: 0.05, tonemap: aces}
background: sky
sun: {elevation: 25, azimuth: 104, brightness: 1.5}
planet: {radius: 6371000}
air: {altitude: 2200}
ground: {color: [0.1, 0.13, 0.06]}
fog: {color: [0.42, 0.5, 0.62], density: 0.00003, height_falloff: 0.0007}
camera: {parent: cabin, position: [0, 0, 0], target: [0.05, 0.07, -1.5], fov: 44, roll: 3}
bodies:
  ship: {position: [0, 0, 1320], velocity: [0, 0, -220]}
  cabin: {parent: ship, rotation: {keys: [[4, [0, 0, -4]], [8, [0, 0, -34]]]}}
  canopy:
    {parent: cabin, sphere: 1, scale: [0.5, 0.62, 1.7], position: [0, -0.3, -0.2], color: [0.5, 0.42, 0.25],
     metal: 0.8, roughness: 0.06, opacity: 0.08}
  # These profiles are turned to lie along the aircraft, nose forward.
  bow:
    <<: &trim {parent: cabin, color: [0.075, 0.078, 0.084], roughness: 0.55}
    profile: [[0.478, 0], [0.492, 0], [0.496, 0.008], [0.492, 0.036], [0.477, 0.036], [0.473, 0.008], [0.478, 0]]
    scale: [1, 1, 1.2]
    position: [0, -0.3, -0.6]
    panels: 0.12
    facets: 160
    rotation: [-90, 0, 0]
  glare_shield:
    <<: *trim
    profile: [[0.42, 0.05], [0.42, 0], [0.44, 0], [0.445, 0.02], [0.4, 0.45], [0.2, 0.9]]
    scale: [1, 1, 0.5]
    position: [0, -0.375, -0.74]
    rotation: [-90, 0, 0]
    roughness: 0.8
  panel: {<<: *trim, profile: [[0, 0], [0.42, 0]], scale: [1, 1, 0.5], position: [0, -0.375, -0.79], rotation: [-90, 0, 0], panels: 0.07}
  bezels: {<<: *trim, box: [0.15, 0.13, 0.03], position: [-0.17, -0.28, -0.78], color: [0.1, 0.1, 0.11], copies: {count: 2, step: [0.34, 0, 0]}}
  displays: {<<: *trim, box: [0.12, 0.1, 0.034], position: [-0.17, -0.28, -0.78], color: [0, 0, 0], emission: [0.003, 0.02, 0.012], copies: {count: 2, step: [0.34, 0, 0]}}
  range_rings:
    {<<: *trim, profile: [[0.036, 0], [0.037, 0]], position: [-0.17, -0.275, -0.762], rotation: [-90, 0, 0], emission: [0.03, 0.5, 0.1],
     copies: {count: 2, step: [0.34, 0, 0]}}
  keys: {<<: *trim, box: [0.017, 0.012, 0.03], position: [-0.05, -0.235, -0.76], color: [0.5, 0.5, 0.5], copies: {count: 5, step: [0.025, 0, 0]}}
  hud_base: {<<: *trim, box: [0.16, 0.1, 0.16], position: [0, -0.2, -0.845]}
  hud_posts: {<<: *trim, box: [0.005, 0.15, 0.02], position: [-0.085, -0.09, -0.8], rotation: [18, 0, 0], copies: {count: 2, step: [0.17, 0, 0]}}
  hud: {parent: cabin, box: [0.165, 0.2, 0.003], position: [0, -0.05, -0.79], rotation: [18, 0, 0], color: [0.1, 0.6, 0.35], roughness: 0.1, opacity: 0.16}
  reticle:
    <<: &symbol {parent: cabin, color: [0, 0, 0], emission: [0.1, 1.6, 0.35]}
    profile: [[0.0165, 0], [0.0175, 0]]
    position: [0.012, -0.004, -0.76]
    rotation: [-90, 0, 0]
  ladder: {<<: *symbol, box: [0.03, 0.001, 0.001], position: [-0.045, -0.11, -0.76], copies: {count: 4, step: [0, 0.04, 0]}}
  ladder_right: {<<: *symbol, box: [0.03, 0.001, 0.001], position: [0.045, -0.11, -0.76], copies: {count: 4, step: [0, 0.04, 0]}}

  bandit: {position: [-392, -44, 1112], velocity: {keys: [[4.5, [55, 5, -205]], [6.5, [190, 40, -110]]]}}
  heading: {parent: bandit, rotation: {keys: [[4.5, [0, 72, 0]], [6.5, [0, 26, 0]]]}}
  pitch: {parent: heading, rotation: [0, 0, 12]}
  bank: {parent: pitch, rotation: [52, 0, 0]}
  # The parts are modeled nose up, with the nozzle's exit at the origin.
  airframe: {parent: bank, rotation: [0, 0, -90]}
  fuselage:
    <<: &paint {parent: airframe, color: [0.27, 0.3, 0.34], roughness: 0.4, panels: 0.8}
    profile: [[0, 0.6], [0.31, 0], [0.5, 0.7], [0.66, 2.4], [0.78, 6.5], [0.74, 9], [0.42, 12.6], [0, 14.3]]
  bubble: {parent: airframe, sphere: 1, scale: [0.55, 1.7, 0.42], position: [-0.55, 10.2, 0], color: [0.25, 0.2, 0.1], metal: 1, roughness: 0.08}
  fin: {<<: *paint, plate: [[0.4, 1.3], [3.1, 0.7], [3.1, 1.7], [0.4, 4.6]], thickness: 0.14, rotation: [0, 180, 0]}
  wings: {<<: *paint, plate: [[0.5, 3.9], [4.5, 3.9], [4.5, 5], [0.5, 8.6]], thickness: 0.2, rotation: [0, 90, 0], copies: {count: 2}}
  stabilizers: {<<: *paint, plate: [[0.5, 1.05], [2.5, 0.55], [2.5, 1.3], [0.5, 3.2]], thickness: 0.1, rotation: [0, 90, 0], copies: {count: 2}}

  # The missile's trail passes behind one cloud and in front of the next.
  missile: {position: [-1600, -120, -100], velocity: {keys: [[0, [200, -60, -420]], [3, [330, 130, -200]], [6, [300, 150, 40]]]}}
  wreck: {position: [-420, 700, -1500], velocity: {keys: [[0, [230, -10, 0]], [6, [120, -190, 20]]]}}

  near_cloud:
    <<: &cloud {sphere: 1, softness: 0.55, color: [0.95, 0.95, 0.95]}
    scale: [300, 250, 280]
    position: [-440, -130, -800]
    rotation: [0, 70, 0]
  tower: {<<: *cloud, scale: [950, 1150, 900], position: [-900, 50, -3000]}
  right_cloud: {<<: *cloud, scale: [620, 480, 560], position: [1350, -480, -2000]}
  field: {<<: *cloud, scale: [1100, 650, 900], position: [-5000, -350, -7500], copies: {count: 6, step: [2200, 0, 0], scatter: [900, 100, 4000]}}
effects:
  tips: {type: trail, preset: vortex, parent: airframe, position: [0, 4, 4.5], copies: {count: 2}}
  engine: {type: plume, preset: afterburner, parent: airframe, direction: [0, -1, 0], brightness: 3}
  flares: {type: particles, preset: flares, parent: airframe, position: [0.8, 3, 0], direction: [1, -0.3, 0], start: 5.2, scale: 0.5}
  missile_smoke: {type: trail, preset: smoke_trail, parent: missile, life: 12, width: 60, meander: 1.6, billows: 0.5, opacity: 0.9, glow: [30, 14, 4], glow_time: 0.03}
  wreck_smoke: {type: trail, preset: smoke_trail, parent: wreck, life: 6.5, width: 110, billows: 0.75, opacity: 0.9, dissolve: 0.2,
                 color: [0.05, 0.045, 0.04], glow: [9, 2.6, 0.4], glow_time: 0.13}
