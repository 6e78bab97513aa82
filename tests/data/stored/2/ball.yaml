# The study of ball_reduced.h5 and ball_mlp.h5.
physics: eddy_current
mesh: {file: ball.msh, unit: mm, order: 3, symmetry: {sides: flux_parallel, middle: flux_normal}}
materials: {ball: {conductivity: 1e7}}
excitation: {applied_field: [0, 0, 1]}
frequencies: [1000]
probes: {centre: [0, 0, 0]}
sweep: {grid: {materials.ball.conductivity: [8e6, 9e6, 1e7, 1.1e7, 1.2e7]}}
surrogates: {ball_reduced: {method: reduced}, ball_mlp: {method: mlp, width: 32, steps: 3000}}
