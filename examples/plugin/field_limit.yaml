# A loop from a plugin. Build it first, as CMakeLists.txt says.
plugins: [build/libfield_limit.so]
physics: eddy_current
mesh: {builtin: rail}
materials:
  rail: {conductivity: 5.3e7}
  armature: {conductivity: 2.4e7}
excitation: {waveform: ../pulse.csv}
time: {end: 2 ms, step: 0.04 ms}
probes:
  bore: [40 mm, 0, 0]
loop: {kind: field_limit, limit: 5 T}
