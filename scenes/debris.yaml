# Burning wreckage, thrown up from the ground.
emberwake: 1
time: 0.9
post: {exposure: 2.6, bloom: 0.06, tonemap: aces}
background: sky
sun: {elevation: 7, azimuth: -75}
air: {wind: [2.5, 0, 0]}
ground: {color: [0.24, 0.2, 0.15]}
camera: {position: [0, 1.6, 15], target: [0, 4.2, 0], fov: 42}
effects:
  debris:
    type: particles
    preset: debris
    position: [0, 0.3, 0]
    layers:
      grit: {burst: 500, sprite: shard, size: [0.03, 0.16], speed: [3, 17], spread: 55, drag: 0.5, life: [2, 3],
             color: [0.1, 0.085, 0.07], spin: [3, 12]}
  dust:
    {type: particles, preset: smoke, rate: 0, burst: 90, life: [2.5, 5], speed: [2, 17], spread: 88, drag: [3, 4.5],
     size: [2, 4], color: [0.3, 0.24, 0.19], opacity: 0.45, direction: [-0.25, 1, -0.7]}
  wreck: {type: particles, preset: fire, scale: 1.6, position: [0, 0.1, 0.8], brightness: [0.6, 1.2]}
