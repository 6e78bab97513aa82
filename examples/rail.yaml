# Two copper rails and an aluminium armature under a current pulse, over 80 cases.
# pulse.csv is reconstructed from a published pulse's stated properties; it is no measurement.
physics: eddy_current
mesh:
  builtin: rail
  rail_width: 6 mm           # grows outwards; likewise rail_length, rail_height, rail_spacing
  armature_position: 72 mm   # x of the body's rear face
materials:                   # by region name
  rail: {conductivity: 5.3e7}
  armature: {conductivity: 2.4e7}
excitation:
  waveform: pulse.csv        # or {file: scope.csv, time: Zeit, value: 3, factor: 1e5 A/V}
  scale: 1
time: {end: 2 ms, step: 0.04 ms}     # the output interval; accuracy does not depend on it
probes:                      # or a table's path, with columns such as probe,x_mm,y_mm,z_mm
  bore: [40 mm, 0, 0]
  throat: [70 mm, 0, 0]
  armature: [73 mm, 0, 0]
  rail: [40 mm, 10 mm, 0]
  rail_mid: [40 mm, 12 mm, 0]
  ahead: [85 mm, 0, 0]
  above: [40 mm, 4 mm, 14 mm]
  outside: [40 mm, 25 mm, 5 mm]
sweep:
  grid:
    excitation.scale: [0.8, 1, 1.2, 1.5, 2]
    materials.rail.conductivity: [5.3e7, 4.505e7, 3.71e7, 2.915e7]
    materials.armature.conductivity: [2.4e7, 2.04e7, 1.68e7, 1.32e7]
surrogates:                  # name: settings; the method defaults to the name
  mlp: {}
  reduced: {}
tolerance: 0.02              # a surrogate that expects a larger relative error hands over to the solver
