# The rails' cross-section, learned by a 6 x 128 network with and without the physics loss.
# pulse.csv is reconstructed from a published pulse's stated properties; it is no measurement.
physics: eddy_current
mesh: {builtin: rail_section}        # through the armature's legs: x across the rails, y the height
materials:
  rail: {conductivity: 5.3e7}
  armature: {conductivity: 2.4e7}
excitation: {waveform: pulse.csv, scale: 1}
time: {end: 2 ms, step: 0.04 ms}
probes:
  bore: [0, 0]
  armature: [7 mm, 4 mm]
  rail: [10 mm, 4 mm]
sweep:
  grid:
    excitation.scale: [0.8, 1, 1.2, 1.5, 2]
    materials.rail.conductivity: [5.3e7, 4.505e7, 3.71e7, 2.915e7]
    materials.armature.conductivity: [2.4e7, 2.04e7, 1.68e7, 1.32e7]
dataset:
  points: 200                        # P
  box: [-15 mm, 15 mm, -9 mm, 9 mm]  # the conductors and the bore
surrogates:
  data_only:
    method: mlp
    inputs: plain                    # the three swept numbers, t, x and y
    output: potential                # A_z, whose curl is B
    input_scaling: min_max
    output_scaling: z_score
    layers: 6
    width: 128
    activation: tanh
    initialisation: xavier
    loss: mse
    optimiser: adam
    learning_rate: 0.004
    batch: 256
    steps: 8000
    test_share: 0.2
  dual_driven:
    method: mlp
    inputs: plain
    output: potential
    input_scaling: min_max
    output_scaling: z_score
    layers: 6
    width: 128
    activation: tanh
    initialisation: xavier
    loss: mse
    optimiser: adam
    learning_rate: 0.004
    batch: 256
    steps: 8000
    test_share: 0.2
    physics: {weight: 0.2, domain: frequency, source: exact, harmonics: 6}
# These two are for comparison, and too rough to answer. For an accurate model, add "mlp: {}".
tolerance: 0.02
