fluxloop_share(examples rail.yaml pulse.csv)
