# Night firing. One round passes close by, and two guns sweep the sky behind it.
emberwake: 1
time: 4
post: {exposure: 1.2, bloom: 0.08, tonemap: aces}
background: sky
sun: {elevation: -2.2, azimuth: 200}
ambient: [0.01, 0.012, 0.02]
ground: {color: [0.3, 0.27, 0.22]}
camera: {position: [0, 3, 70], target: [0, 19, 0], fov: 40}
bodies:
  round: {position: [-2378, -470, 55], velocity: [600, 120, -10]}
  left: {position: [-42, 1.5, 0], rotation: {keys: [[0, [-30, 0, -25]], [4, [-30, 0, -62]]]}}
  right: {position: [60, 1.5, -90], rotation: {keys: [[0, [-10, 0, 68]], [4, [-25, 0, 32]]]}}
effects:
  near: {type: trail, preset: tracer, parent: round}
  # Each round is a particle, with a ribbon behind it.
  gun: &gun
    type: particles
    parent: left
    layers:
      rounds: {rate: 22, life: [2.2, 2.8], speed: [265, 310], spread: 1.1, drag: 0.35, size: 0.5,
               color: [40, 18, 6], opacity_over_life: [[0, 1], [0.8, 0.8], [1, 0]]}
      streaks:
        {source: rounds, trigger: path, sprite: ribbon, rate: 40, life: 0.04, size: 0.4, color: [22, 22, 22],
         size_over_life: [[0, 1], [1, 0.3]], opacity_over_life: [[0, 1], [1, 0]],
         color_over_life: [[0, [1, 0.3, 0.08]], [0.3, [0.5, 0.05, 0.012]], [1, [0.1, 0.004, 0.001]]]}
  far_gun: {<<: *gun, parent: right, seed: 1}
