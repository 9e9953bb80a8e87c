# Wreckage strikes a hillside. Shards tumble, raise dust and sparks where they land, and come to rest.
emberwake: 1
time: 1.45
post: {exposure: 1.5, bloom: 0.06, tonemap: aces}
background: sky
sun: {elevation: 17, azimuth: -62, brightness: 1.3}
air: {wind: [1.5, 0, 0]}
ground: {height: 0.01, color: [0.24, 0.19, 0.13]}
camera: {position: [2.5, 3.6, 14], target: [1, 2, 0], fov: 36}
blasts:
    burst: {position: [0, -0.5, 0], radius: 6, outward: 60}
effects:
  wreck:
    type: particles
    preset: debris
    position: [0, 0.9, 0]
    direction: [0.25, 1, 0.1]
    burst: 70
    speed: [3, 9.5]
    spread: 62
    life: [14, 20]
    size: [0.25, 1]
    mass: [1, 40]
    drag: 0
    drag_coefficient: 1
    cooling: 4
    color: [0.13, 0.125, 0.12]
    collide: true
    contact_size: 0.25
    separation: 1
    layers:
      smoke: {duration: 2.5, size: [0.35, 0.7], opacity: 0.7}
      sparks: {duration: 2, collide: true, exchange: false}
      dust:
        {source: shards, trigger: hit, hits: 2, burst: 5, sprite: puff, blend: alpha, lit: true,
         color: [0.42, 0.33, 0.23], speed: [0.6, 3], spread: 80, inherit_velocity: 0.3, drag: 3, buoyancy: 1,
         life: [0.8, 2], size: [0.8, 1.8], size_over_life: [[0, 0.15], [0.2, 0.6], [1, 1]], opacity: 0.55,
         opacity_over_life: [[0, 0.6], [0.06, 1], [1, 0]], spin: [0.2, 1], dissolve: 0.2}
      strikes:
        {source: shards, trigger: hit, burst: 24, speed: [1, 7], spread: 70, inherit_velocity: 0.7, drag: 2,
         life: [0.2, 0.9], size: [0.006, 0.014], temperature: [2100, 3000], cooling: 0.4, brightness: [200, 900],
         streak: 0.022, collide: true, exchange: false}
  soil:
    {type: particles, position: [0, 0.6, 0], direction: [0.2, 1, 0], burst: 1500, shape: {sphere: 0.4}, speed: [2, 11],
     spread: 55, life: [14, 20], sprite: shard, size: [0.05, 0.2], mass: [0.05, 3], color: [0.2, 0.15, 0.1],
     spin: [2, 12], drag_coefficient: 1, collide: true, contact_size: 0.4, bounce: 0.5}
  cloud:
    {type: particles, preset: smoke, position: [0, 0.7, 0], rate: 0, burst: 45, speed: [1, 10], spread: 40,
     drag: [2, 3], life: [4, 7], size: [2.6, 4.6], color: [0.36, 0.29, 0.21], opacity: 0.6, temperature: [1900, 2600],
     cooling: 0.1, brightness: [20, 50]}
bodies:
  hill:
    color: [0.24, 0.19, 0.13]
    roughness: 1
    collider: {restitution: 0.35, friction: 0.7}
    terrain:
      size: [30, 30]
      heights:
        - [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
        - [0, 0.3, 0.3, 0.3, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.3, 0.3, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.3, 0]
        - [0, 0.2, 0.4, 0.4, 0.5, 0.4, 0.4, 0.5, 0.4, 0.4, 0.4, 0.4, 0.5, 0.4, 0.4, 0.4, 0.5, 0.4, 0.4, 0.2, 0]
        - [0, 0.2, 0.2, 0.5, 0.6, 0.9, 0.9, 0.8, 0.7, 0.5, 0.4, 0.3, 0.5, 0.7, 0.8, 0.9, 0.9, 0.7, 0.4, 0.2, 0]
        - [0, 0.1, 0.2, 0.5, 0.6, 0.8, 1.0, 0.9, 0.7, 0.6, 0.3, 0.2, 0.3, 0.6, 0.9, 0.9, 0.9, 0.8, 0.5, 0.1, 0]
        - [0, 0.1, 0.2, 0.5, 0.6, 0.8, 1.0, 0.9, 0.8, 0.5, 0.4, 0.4, 0.4, 0.7, 0.8, 0.9, 1.0, 0.8, 0.4, 0.1, 0]
        - [0, 0.1, 0.2, 0.5, 0.6, 0.8, 0.8, 0.9, 0.7, 0.5, 0.5, 0.4, 0.6, 0.6, 0.8, 0.9, 0.9, 0.8, 0.4, 0.1, 0]
        - [0, 0.2, 0.4, 0.6, 0.7, 0.7, 0.7, 0.8, 0.8, 0.9, 1.0, 0.8, 0.8, 0.7, 0.6, 0.8, 0.8, 0.7, 0.4, 0.2, 0]
        - [0, 0.3, 0.5, 0.7, 0.7, 0.6, 0.5, 0.7, 1.0, 1.3, 1.4, 1.3, 1.3, 0.7, 0.6, 0.6, 0.6, 0.6, 0.5, 0.2, 0]
        - [0, 0.3, 0.6, 0.8, 0.6, 0.4, 0.3, 0.7, 1.2, 1.0, 0.7, 1.0, 1.4, 1.0, 0.5, 0.3, 0.4, 0.5, 0.4, 0.3, 0]
        - [0, 0.3, 0.6, 0.8, 0.7, 0.3, 0.3, 0.8, 1.3, 0.6, 0.2, 0.7, 1.5, 1.0, 0.5, 0.3, 0.3, 0.5, 0.5, 0.3, 0]
        - [0, 0.3, 0.6, 0.8, 0.6, 0.5, 0.4, 0.7, 1.2, 0.9, 0.7, 1.0, 1.5, 0.9, 0.4, 0.3, 0.4, 0.5, 0.5, 0.3, 0]
        - [0, 0.3, 0.5, 0.8, 0.6, 0.6, 0.5, 0.7, 1.1, 1.4, 1.3, 1.4, 1.2, 0.7, 0.6, 0.5, 0.4, 0.5, 0.5, 0.2, 0]
        - [0, 0.2, 0.4, 0.6, 0.6, 0.7, 0.8, 0.6, 0.8, 0.9, 0.9, 0.8, 0.6, 0.7, 0.7, 0.7, 0.7, 0.7, 0.4, 0.2, 0]
        - [0, 0.2, 0.3, 0.6, 0.6, 0.8, 0.9, 0.9, 0.8, 0.6, 0.4, 0.5, 0.5, 0.6, 0.8, 0.9, 0.8, 0.7, 0.4, 0.2, 0]
        - [0, 0.1, 0.2, 0.5, 0.6, 0.9, 0.9, 0.9, 0.8, 0.6, 0.4, 0.3, 0.5, 0.6, 0.8, 0.9, 1.0, 0.9, 0.5, 0.1, 0]
        - [0, 0.1, 0.2, 0.5, 0.7, 0.9, 0.9, 0.9, 0.7, 0.6, 0.3, 0.4, 0.4, 0.6, 0.9, 0.9, 1.0, 0.8, 0.4, 0.1, 0]
        - [0, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.9, 0.8, 0.6, 0.5, 0.4, 0.5, 0.7, 0.8, 0.9, 0.8, 0.8, 0.4, 0.1, 0]
        - [0, 0.2, 0.4, 0.4, 0.5, 0.4, 0.5, 0.5, 0.4, 0.5, 0.4, 0.4, 0.4, 0.4, 0.5, 0.5, 0.4, 0.5, 0.4, 0.2, 0]
        - [0, 0.3, 0.3, 0.3, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.3, 0.3, 0.2, 0.2, 0.2, 0.2, 0.1, 0.2, 0.2, 0.3, 0]
        - [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
