# A booster lands on a deck at dusk. Its plume spreads over the plates, and blows steam and grit away.
emberwake: 1
time: 4.6
post: {exposure: 1.35, bloom: 0.06, tonemap: aces}
background: sky
sun: {elevation: 7, azimuth: -68}
air: {wind: [3, 0, -1]}
ground: {height: -2.5, color: [0.03, 0.05, 0.07]}
camera: {position: [18, 17, 56], target: [0, 8, 0], fov: 36}
bodies:
  deck:
    {box: [70, 2.5, 46], position: [0, -1.25, 0], color: [0.2, 0.2, 0.21], roughness: 0.7, panels: 3.5,
     collider: {restitution: 0.35, friction: 0.4}}
  cabins:
    {box: [2.6, 2.6, 6], position: [-31, 1.3, -16], color: [0.55, 0.56, 0.58], panels: 1.3, collider: true,
     copies: {count: 5, step: [0, 0, 7.5]}}
  stores:
    {box: [2.6, 2.6, 6], position: [31, 1.3, -16], color: [0.14, 0.24, 0.4], panels: 1.3, collider: true,
     copies: {count: 3, step: [0, 0, 7.5]}}
  # The parts are modelled nose up, with the nozzle's exit at height 0.
  rocket: {position: [0, 50, 0], velocity: {keys: [[0, [0, -13.7, 0]], [7, [0, 0, 0]]]}}
  bell: &bell
    parent: rocket
    profile: [[0.46, 0], [0.48, 0], [0.4, 0.6], [0.2, 1.2], [0.2, 1.5]]
    color: [0.15, 0.14, 0.14]
    metal: 1
  bells: {<<: *bell, position: [1.35, 0, 0], copies: {count: 8}}
  skirt: {parent: rocket, profile: [[0, 1.2], [1.95, 1.2], [1.95, 3.4], [1.83, 3.8]], color: [0.05, 0.05, 0.05]}
  booster:
    {parent: rocket, profile: [[1.83, 3.8], [1.83, 40]], color: [0.55, 0.53, 0.5], roughness: 0.45, panels: 2.2}
  legs:
    {parent: rocket, profile: [[0, -4.3], [0.2, -4.2], [0.5, 2.5], [0.45, 4.2]], position: [5.4, 0.3, 0],
     rotation: [0, 0, 59], color: [0.04, 0.04, 0.04], copies: {count: 4}}
  struts:
    {parent: rocket, capsule: [0.14, 11], position: [5.2, 2.8, 0], rotation: [0, 0, 39], color: [0.3, 0.3, 0.3],
     metal: 1, copies: {count: 4}}
effects:
  engine:
    {type: plume, preset: kerolox, parent: rocket, direction: [0, -1, 0], width_scale: 1.5, brightness: 1.5, length_scale: 1.5,
     throttle: {keys: [[6.8, 0.9], [7.2, 0]]}}
  steam:
    type: particles
    preset: smoke
    position: [0, 0.6, 0]
    start: 1
    duration: 7
    shape: {disc: 11}
    rate: 95
    life: [2.5, 5]
    speed: [0, 2]
    drag: [1.2, 2.4]
    buoyancy: [1.05, 1.35]
    turbulence: 5
    eddy_size: 4
    size: [7, 15]
    color: [0.8, 0.78, 0.76]
    opacity: 0.55
    opacity_over_life: [[0.2, 0], [0.4, 1], [0.65, 0.6], [1, 0]]
    spin: [0.1, 0.8]
    collide: true
    contact_size: 0.05
    exchange: false
  grit:
    type: particles
    position: [0, 0.15, 0]
    start: 2.5
    duration: 4.5
    shape: {disc: 2.5}
    rate: 700
    life: [0.6, 1.6]
    speed: [2, 14]
    spread: 70
    size: [0.02, 0.05]
    mass: [0.003, 0.05]
    drag_coefficient: 1
    heating: 0.05
    temperature: [1900, 2700]
    cooling: 0.6
    brightness: [40, 200]
    streak: 0.02
    collide: true
