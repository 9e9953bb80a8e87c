# A smoke pot in the afternoon sun.
emberwake: 1
time: 10
post: {exposure: 1.5, bloom: 0.03, tonemap: aces}
background: sky
sun: {elevation: 28, azimuth: -80, brightness: 1.3}
air: {wind: [1.3, 0, 0]}
ground: {color: [0.2, 0.19, 0.13]}
camera: {position: [3.5, 1.8, 21], target: [3.5, 5.4, 0], fov: 36}
bodies:
  drum: {profile: [[0.3, 0], [0.3, 0.85], [0.27, 0.85], [0, 0.8]], color: [0.3, 0.1, 0.06], panels: 0.3}
effects:
  smoke: {type: particles, preset: smoke, position: [0, 0.75, 0]}
