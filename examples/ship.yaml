# A ship with a deck, bulkheads and a superstructure, from a Gmsh mesh of its plating alone.
physics: magnetostatic
mesh: {file: ship.msh, unit: m}      # made from examples/ship.geo; the air is meshed for you
materials:                           # by the names of the mesh's groups
  hull: {relative_permeability: 200, thickness: 14 mm, remanence: [2 mT, 0, 3 mT]}
  deck: {relative_permeability: 200, thickness: 10 mm}
  bulkheads: {relative_permeability: 200, thickness: 8 mm}
  superstructure: {relative_permeability: 150, thickness: 6 mm}
excitation:
  applied_field: [19000 nT, 0, 46000 nT]   # north, east, down
  heading: 30 deg
probes: probes.csv
sweep:
  grid:
    materials.hull.relative_permeability: [100, 150, 200, 300, 400]
    excitation.heading: [0 deg, 60 deg, 120 deg, 180 deg, 240 deg, 300 deg, 360 deg]
dataset: {points: 5000}
surrogates:
  mlp: {}
