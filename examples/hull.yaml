# A steel hull in the Earth's field, over 360 cases of size, steel and heading.
physics: magnetostatic
mesh: {builtin: hull, scale: 1}      # the scale leaves the plate's thickness as it is
materials:
  hull: {relative_permeability: 300, thickness: 0.03 m, remanence: [0, 0, 0]}
excitation:
  applied_field: [30000 nT, 8000 nT, 40000 nT]   # north, east, down
  heading: 0 deg
probes: probes.csv                   # three planes below the keel
sweep:
  grid:
    mesh.scale: [0.7, 1, 1.3]
    materials.hull.relative_permeability: [15, 50, 150, 300, 500]
    materials.hull.remanence.0: [-5 mT, 0, 5 mT]
    excitation.heading: [0 deg, 50 deg, 100 deg, 150 deg, 210 deg, 260 deg, 310 deg, 360 deg]
dataset: {points: 1500}
surrogates:
  mlp: {}
tolerance: 0.02
