name: emberwake
channels:
  - conda-forge
  - nodefaults
dependencies:
  # WebGPU, and an adapter for machines without a GPU
  - wgpu-native=27.0.4.0
  - webgpu-headers=0.0.0.2024.11.12.bac5208
  - libvulkan-loader=1.4
  - mesa-lavapipe=26.2
  # Files
  - yaml=0.2.5
  - assimp=6.0
  - draco=1.5
  - meshoptimizer=1.0
  - libzip=1.12
  - graphicsmagick=1.3
  - libiconv=1.18
  - libpng=1.6
  - zlib=1.3
  - openexr=3.4
  - ffmpeg=9.0
  - jansson=2.15
  - cairo=1.18
  - font-ttf-dejavu-sans-mono=2.37
  # The viewer
  - glfw=3.5
  - imgui=1.92
  - xorg-xorgproto
  - xorg-libxrandr
  # Rigid bodies, for one example
  - libode=0.16
  # Build
  - cmake=4.4
  - ninja=1.13
  - pkg-config=0.29
  - gcc=16
  - gxx=16
  # Tests and benchmark peers
  - cmocka=2.0
  - nodejs=26
  - parallel
  - check-jsonschema
  - xdotool
