# A log fire at dusk.
emberwake: 1
time: 6
post: {exposure: 1.3, bloom: 0.08, tonemap: aces}
background: sky
sun: {elevation: 0.5, azimuth: 110, brightness: 2}
ambient: [0.13, 0.14, 0.18]
air: {wind: [0.35, 0, 0]}
ground: {color: [0.12, 0.11, 0.09]}
camera: {position: [0.3, 1.3, 7], target: [0.3, 1.75, 0], fov: 34}
bodies:
  logs:
    {profile: [[0, 0], [0.08, 0], [0.065, 0.85], [0, 0.85]], facets: 7, position: [0.72, 0.03, 0],
     rotation: [12, 0, 58], color: [0.07, 0.05, 0.04], emission: [1.5, 0.25, 0.03], panels: 0.09, copies: {count: 9}}
  stones:
    {sphere: 0.15, scale: [1, 0.65, 1.2], position: [0.95, 0.05, 0], color: [0.25, 0.23, 0.21], roughness: 0.9,
     panels: 0.3, copies: {count: 17, tilt: 40}}
effects:
  fire: {type: particles, preset: fire, position: [0, 0.18, 0]}
