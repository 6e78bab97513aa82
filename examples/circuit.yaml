# A capacitor discharges through a resistor and an inductor into the rails.
# fluxloop simulate circuit.yaml --model out/models/reduced.h5 takes the model of rail.yaml.
physics: eddy_current
mesh: {builtin: rail}
materials:
  rail: {conductivity: 5.3e7}
  armature: {conductivity: 2.4e7}
time: {end: 2 ms, step: 0.02 ms}
loop:
  kind: circuit
  capacitance: 30 mF
  voltage: 2 kV
  resistance: 3 mohm
  inductance: 1.5 uH
tolerance: 0.002
