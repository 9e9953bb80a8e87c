# A fuel explosion. Try --time 0.02, 0.15, 1.2 and 3, or film it from --time 0.
emberwake: 1
time: 0.5
post: {exposure: 1.4, bloom: 0.06, tonemap: aces}
background: sky
sun: {elevation: 20, azimuth: -55, brightness: 1.5}
air: {wind: [1.2, 0, 0]}
ground: {color: [0.22, 0.19, 0.14]}
camera: {position: [0, 3, 27], target: [0, 5.5, 0], fov: 34}
effects:
  explosion: {type: particles, preset: explosion, position: [0, 2, 0]}
