# A cutting wheel on a steel bar.
emberwake: 1
time: 2
post: {exposure: 1.3, bloom: 0.09, tonemap: aces}
background: [0.004, 0.005, 0.008]
ambient: [0.05, 0.06, 0.085]
sun: {elevation: 50, azimuth: -30, brightness: 0.22}
ground: {color: [0.12, 0.12, 0.12]}
camera: {position: [1.5, 1.45, 4.4], target: [1.45, 1.1, 0], fov: 35}
bodies:
  bench: {box: [1.1, 0.9, 0.6], position: [-0.75, 0.45, 0], color: [0.2, 0.24, 0.28], panels: 0.45}
  bar: {box: [1.1, 0.06, 0.06], position: [-0.5, 0.93, 0], metal: 1, roughness: 0.35}
  wheel:
    {profile: [[0, -0.02], [0.04, -0.02], [0.05, -0.003], [0.17, -0.003], [0.17, 0.003], [0, 0.003]],
     position: [-0.1, 1.125, 0], rotation: [-90, 0, 0], color: [0.3, 0.28, 0.27], metal: 1}
  motor: {box: [0.6, 0.1, 0.1], position: [-0.36, 1.2, -0.06], rotation: [0, 0, -16], color: [0.5, 0.12, 0.05]}
effects:
  sparks: {type: particles, preset: sparks, position: [-0.07, 0.96, 0], direction: [1, 0.42, 0.05]}
