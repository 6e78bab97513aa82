# TEAM problem 7: a coil over a plate with a hole, at 50 and 200 Hz, with its measurement
#   fluxloop validate team7.yaml --measured team7_measured.csv
physics: eddy_current
mesh: {file: team7.msh, unit: mm}      # made from team7.geo
materials:
  plate: {conductivity: 3.526e7}
  coil: {turns: 2742, axis: [0, 0, 1]}
excitation: {current: 1 A}
frequencies: [50 Hz, 200 Hz]
probes: team7_line.csv                 # the line A1-B1
sweep:
  grid:
    materials.plate.conductivity: [2.5e7, 3e7, 3.526e7, 4e7, 4.5e7]
surrogates:
  reduced: {}
