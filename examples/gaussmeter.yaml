# The rail paper's Gaussmeter benchmark: fluxloop validate gaussmeter.yaml --measured YOUR_TRACE
# The paper prints its trace only as a figure, so none comes with this. Yours may be time_s,Bz_T.
# pulse.csv is reconstructed from a published pulse's stated properties; it is no measurement.
physics: eddy_current
mesh:
  builtin: rail
  armature_position: 110 mm  # past the probe; the armature stands still
materials:
  rail: {conductivity: 5.3e7}
  armature: {conductivity: 2.4e7}
excitation:
  waveform: pulse.csv        # put the current of your own shot here
time: {end: 2 ms, step: 0.04 ms}
probes:
  hole: [75 mm, -12 mm, 0]   # the middle of the lower rail; the hole itself is not meshed
validation:
  component: Bz              # across the rails' plane, which we take to be the paper's By
  factor: 1.74               # the paper's ratio of the planar-enhanced device's field to this one's
  passing_time: 0.5 ms       # the factor holds from here on; the paper gives no value, so give yours
  tolerance: 10 %            # RMS error, as a share of the measured peak; the paper states none
