# Fits both conductivities and the current's scale to probe traces, with confidence intervals.
# trace.csv is reconstructed: another code's fields at 5.3e7 S/m, 2.4e7 S/m and a scale of 1, with noise.
physics: eddy_current
mesh: {builtin: rail}
materials:                   # the first guess
  rail: {conductivity: 4.5e7}
  armature: {conductivity: 1.8e7}
excitation: {waveform: pulse.csv, scale: 1.2}
time: {end: 2 ms, step: 0.04 ms}     # the trace is compared with a cubic through these times
probes:
  bore: [40 mm, 0, 0]
  armature: [73 mm, 0, 0]
  rail: [40 mm, 10 mm, 0]
loop:
  kind: calibration
  measured: trace.csv
  fit: [materials.rail.conductivity, materials.armature.conductivity, excitation.scale]
tolerance: 0.02
