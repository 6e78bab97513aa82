# TEAM problem 1b: a tube in a decaying field, with its measurement
#   fluxloop validate team1b.yaml --measured team1b_measured.csv
physics: eddy_current
mesh:
  file: team1b.msh                     # one octant, made from team1b.geo
  unit: mm
  symmetry: {along: flux_parallel, across: flux_normal}
materials:
  tube: {conductivity: 2.538071e7}     # 3.94e-8 ohm m
excitation:
  applied_field: [0, 0.1 T, 0]
  waveform: team1b_decay.csv           # exp(-t / 6.9 ms)
time: {end: 20 ms, step: 0.5 ms, start: steady}
probes: {centre: [0, 0, 0]}
validation: {tolerance: 10 %}         # most codes fall 5 to 10 % under the measurement
sweep:
  grid:
    materials.tube.conductivity: [1.5e7, 2e7, 2.538071e7, 3e7, 3.5e7]
surrogates:
  reduced: {}
