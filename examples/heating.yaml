# Joule heat lowers the conductivities, the armature's to below the range of rail.yaml's sweep.
physics: eddy_current
mesh: {builtin: rail}
materials:                   # at the start
  rail: {conductivity: 5.3e7}
  armature: {conductivity: 2.4e7}
excitation: {waveform: pulse.csv, scale: 2.5}
time: {end: 2 ms, step: 0.04 ms}
probes:
  bore: [40 mm, 0, 0]
  armature: [73 mm, 0, 0]
loop:
  kind: heating
  bodies:                    # round figures for copper and for an aluminium alloy
    rail: {density: 8960, specific_heat: 385, temperature_coefficient: 0.0039}
    armature: {density: 2810, specific_heat: 960, temperature_coefficient: 0.003}
tolerance: 0.002
