# Sparks from a cutting wheel skid over a bench, glance off a guard and burst on the floor.
emberwake: 1
time: 2
post: {exposure: 1.3, bloom: 0.09, tonemap: aces}
background: [0.004, 0.005, 0.008]
ambient: [0.05, 0.06, 0.085]
sun: {elevation: 50, azimuth: -30, brightness: 0.22}
ground: {color: [0.13, 0.13, 0.13], collider: {restitution: 0.7, friction: 0.12}}
camera: {position: [0.9, 1.25, 3.6], target: [0.95, 0.55, 0], fov: 33}
bodies:
  bench: {box: [1, 0.7, 0.6], position: [-0.62, 0.35, 0], color: [0.2, 0.24, 0.28], panels: 0.45, collider: true}
  bar: {box: [1.1, 0.06, 0.06], position: [-0.5, 0.73, 0], metal: 1, roughness: 0.35}
  wheel:
    {profile: [[0, -0.02], [0.04, -0.02], [0.05, -0.003], [0.17, -0.003], [0.17, 0.003], [0, 0.003]],
     position: [-0.04, 0.915, 0], rotation: [-90, 0, 0], color: [0.3, 0.28, 0.27], metal: 1}
  motor: {box: [0.6, 0.1, 0.1], position: [-0.3, 0.99, -0.06], rotation: [0, 0, -16], color: [0.5, 0.12, 0.05]}
  guard:
    {box: [0.02, 0.8, 1.1], position: [2.3, 0.39, -0.15], rotation: [0, -32, -12], color: [0.4, 0.42, 0.44],
     metal: 0.5, panels: 0.4, collider: {restitution: 0.5, friction: 0.1}}
  pipe:
    {capsule: [0.07, 1.1], position: [1.62, 0.07, -0.5], rotation: [90, 25, 0], color: [0.35, 0.2, 0.12],
     collider: {restitution: 0.6, friction: 0.1}}
effects:
  sparks:
    type: particles
    preset: sparks
    position: [0.03, 0.76, 0]
    direction: [1, -0.62, 0.03]
    rate: 1300
    spread: 12
    speed: [5, 13]
    drag: [0.8, 2.6]
    life: [0.3, 1.2]
    cooling: 0.25
    mass: 1e-6
    collide: true
    bounce: [0.15, 1]
    layers:
      strays: {collide: true, mass: 1e-6}
      splinters: {collide: true, mass: 1e-7}
      heavy:
        {rate: 90, spread: 12, speed: [5, 11], drag: 0.6, life: [0.9, 1.8], size: [0.004, 0.008], mass: 1e-5,
         collide: true, temperature: [2300, 3000], cooling: 0.7, brightness: [300, 900], streak: 0.022}
      shatter:
        {source: heavy, trigger: hit, hits: 2, burst: 6, speed: [0.6, 3], spread: 75, inherit_velocity: 0.35,
         life: [0.06, 0.25], drag: 5, size: [0.002, 0.004], temperature: [2400, 3100], cooling: 0.3,
         brightness: [400, 1200], streak: 0.022}
