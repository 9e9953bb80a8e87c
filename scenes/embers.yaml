# A brazier whose fire has burned down, on a breezy night.
emberwake: 1
time: 6
post: {exposure: 1.4, bloom: 0.1, tonemap: aces}
background: sky
sun: {elevation: -1.5, azimuth: 150, brightness: 2}
ambient: [0.12, 0.14, 0.2]
air: {wind: [0.7, 0, 0]}
ground: {color: [0.1, 0.1, 0.09]}
camera: {position: [0.5, 1.3, 5.2], target: [0.5, 1.7, 0], fov: 40}
bodies:
  bowl:
    {profile: [[0.3, 0], [0.08, 0.06], [0.08, 0.3], [0.4, 0.38], [0.6, 0.62], [0.57, 0.62], [0, 0.5]],
     facets: 12, color: [0.16, 0.14, 0.13], metal: 1, panels: 0.2}
  coals:
    {box: [0.11, 0.07, 0.09], position: [0, 0.6, 0], color: [0.03, 0.03, 0.03], emission: [0.5, 0.05, 0.004], panels: 0.04,
     copies: {count: 60, scatter: [0.66, 0.08, 0.66], tilt: 180}}
  cinders:
    {box: [0.1, 0.06, 0.08], position: [0, 0.635, 0], color: [0.03, 0.03, 0.03],
     copies: {count: 61, scatter: [0.7, 0.08, 0.7], tilt: 180}}
effects:
  embers: {type: particles, preset: embers, position: [0, 0.62, 0]}
