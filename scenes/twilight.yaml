# A launch after sunset. Its column is dark below the Earth's shadow, red at the shadow's edge and white above it,
# and the wind shears it.
emberwake: 1
time: 150
post: {exposure: 1.5, bloom: 0.05, tonemap: aces}
background: sky
sun: {elevation: -4.2, azimuth: 196, brightness: 7}
ambient: [0.003, 0.005, 0.011]
planet: {radius: 6371000}
ground: {color: [0.05, 0.07, 0.1]}
air:
  wind_profile:
    [[0, [4, 0, 0]], [3000, [9, 0, 3]], [5000, [3, 0, 0]], [8000, [22, 0, 0]], [10500, [44, 0, 8]], [11500, [41, 0, 0]],
     [13000, [12, 0, -9]], [14500, [19, 0, 0]], [16000, [-14, 0, 20]], [17000, [-19, 0, 0]], [18500, [21, 0, -30]],
     [19500, [58, 0, -10]], [20300, [52, 0, 20]], [21500, [4, 0, 30]], [22500, [12, 0, 0]], [24000, [-42, 0, -20]],
     [25500, [-55, 0, 0]], [26500, [-30, 0, 20]], [28500, [22, 0, 0]], [30000, [8, 0, -20]], [33000, [-48, 0, 10]],
     [37000, [-20, 0, 0]], [44000, [50, 0, 0]]]
camera: {position: [9000, 30, 70000], target: [9000, 24000, 0], fov: 47}
bodies:
  rocket: {velocity: {keys: [[0, [0, 0, 0]], [25, [10, 260, 0]], [60, [110, 480, 0]], [100, [380, 440, 0]], [150, [760, 300, 0]]]}}
  hills:
    {sphere: 1, scale: [5200, 1500, 2500], position: [-22000, -650, 38000], color: [0.05, 0.06, 0.04], roughness: 1,
     copies: {count: 12, step: [2000, -80, 0], scatter: [2500, 700, 5000]}}
  town: {sphere: 9, position: [-500, 90, 50000], emission: [9, 4.5, 1.4], copies: {count: 70, step: [0, 0, 1], scatter: [15000, 170, 3000]}}
effects:
  column:
    {type: trail, preset: smoke_trail, parent: rocket, life: 200, width: 2500, inherit_velocity: 0, billows: 0.85, meander: 1.2,
     width_over_life: [[0, 0.05], [0.03, 0.35], [0.25, 0.8], [0.5, 1], [0.75, 0.6]], dissolve: 0.2, opacity: 0.9,
     opacity_over_life: [[0, 0.8], [0.05, 0.25], [0.3, 0.8], [1, 1]], color: [0.6, 0.62, 0.65], glow: [60, 32, 12], glow_time: 0.3}
  # In thin air the exhaust spreads into a wide, translucent veil.
  veil:
    {type: trail, preset: smoke_trail, parent: rocket, life: 110, width: 9000, inherit_velocity: 0, billows: 0, meander: 0.2,
     width_over_life: [[0, 0.02], [0.03, 0.4], [0.15, 1], [0.4, 0.7], [1, 0.25]], dissolve: 1, opacity: 0.1,
     opacity_over_life: [[0, 1], [0.15, 0.45], [0.6, 0.7], [1, 0]], color: [0.5, 0.72, 1], glow: [0, 0, 0]}
