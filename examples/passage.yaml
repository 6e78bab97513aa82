# A hull rolls, pitches and turns as it passes over three magnetometers on the sea bed.
# fluxloop simulate passage.yaml --model out/models/reduced.h5 takes the model of hull.yaml.
physics: magnetostatic
mesh: {builtin: hull}
materials:
  hull: {relative_permeability: 300, thickness: 0.03 m, remanence: [2 mT, 0, 0]}
excitation:
  applied_field: [30000 nT, 8000 nT, 40000 nT]   # north, east, down
probes:                      # north, east, down; they stand still
  port: [0, -20, 25]
  keel: [0, 0, 25]
  starboard: [0, 20, 25]
loop:
  kind: passage
  track: track.csv           # synthetic
  step: 0.5 s
tolerance: 0.02
