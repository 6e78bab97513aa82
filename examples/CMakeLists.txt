fluxloop_share(examples rail.yaml pulse.csv hull.yaml probes.csv ship.yaml ship.msh)
