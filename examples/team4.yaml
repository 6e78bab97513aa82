# TEAM problem 4: a brick with a hole in a decaying field
physics: eddy_current
mesh:
  file: team4.msh                      # one octant, made from team4.geo
  unit: mm
  symmetry: {sides: flux_parallel, middle: flux_normal}
materials:
  brick: {conductivity: 2.538071e7}    # 3.94e-8 ohm m
sections: [wall]                       # terminal.csv gets the current round the hole
excitation:
  applied_field: [0, 0, 0.1 T]
  waveform: team4_decay.csv            # exp(-t / 11.9 ms)
time: {end: 20 ms, step: 0.1 ms, start: steady}
probes: {centre: [0, 0, 0]}
sweep:
  grid:
    materials.brick.conductivity: [1.5e7, 2e7, 2.538071e7, 3e7, 3.5e7]
dataset: {points: 50}
surrogates:
  reduced: {}
