/* Holds 10 V on the device for 1 ms. Usage: step MODEL */
#include <fluxloop/fluxloop.h>
#include <stdio.h>

int main(int argc, char** argv) {
  const double bore[3] = {0.04, 0, 0};
  double flux[3];
  fluxloop_terminal terminal;
  fluxloop_model* model = NULL;

  int status = fluxloop_load(argc > 1 ? argv[1] : "reduced.h5", &model);
  if (status == FLUXLOOP_OK) status = fluxloop_start(model, 1, bore, 0);
  for (int i = 0; i < 100 && status == FLUXLOOP_OK; ++i) {
    status = fluxloop_step_voltage(model, 1e-5, 10, &terminal);
  }
  if (status == FLUXLOOP_OK) status = fluxloop_flux_density(model, 3, flux);

  if (status == FLUXLOOP_OK) {
    printf("%.6g A, %.6g T, error below %.1g\n", terminal.current, flux[2],
           terminal.error_estimate);
  } else {
    fprintf(stderr, "%s\n", fluxloop_error());
  }
  fluxloop_free(model);
  return status;
}
