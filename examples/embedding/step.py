"""Evaluates a pulse, and holds 10 V on the device for 1 ms. Usage: step.py MODEL"""

import sys

import fluxloop

bore = [[0.04, 0, 0]]
model = fluxloop.Model(sys.argv[1])

model.start(bore)
for _ in range(100):
    terminal = model.step_voltage(1e-5, 10)
print(f"{terminal.current:.6g} A, {model.flux_density()[0, 2]:.6g} T")

model.set("materials.rail.conductivity", 4e7)
flux, estimate = model.evaluate(bore)
print(f"the pulse peaks at {abs(flux).max():.4g} T, with an error below {estimate:.1g}")
