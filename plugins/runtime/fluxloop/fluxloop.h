/* fluxloop's runtime: trained models inside your own loops.
 *
 * Everything is SI. Points are rows of x, y and z; a cross-section has z = 0. Every function but
 * the first two returns a status, never throws and never aborts. An output pointer may be NULL if
 * its value is not wanted.
 *
 * Any thread may call any function. Calls on one model take turns, so to work in parallel, load a
 * model for each thread. A fork waits for the calls in progress, and the child may then use its
 * copy of any model.
 *
 * An answer beyond the model's tolerance is the solver's, which runs in a process of its own. Where
 * it is not installed or is turned off, the call fails. */
#ifndef FLUXLOOP_FLUXLOOP_H
#define FLUXLOOP_FLUXLOOP_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { FLUXLOOP_OK = 0, FLUXLOOP_FAILED = 1, FLUXLOOP_BAD_INPUT = 2 };

typedef struct fluxloop_model fluxloop_model;

/* Of the whole device after a step. */
typedef struct fluxloop_terminal {
  double current;
  double voltage;
  double magnetic_energy;
  double joule_power;
  double error_estimate; /* The largest error so far, against the peak. */
} fluxloop_terminal;

/* Why the last call that failed on this thread did so. */
const char* fluxloop_error(void);
void fluxloop_free(fluxloop_model* model);

/* The model starts with the base case of the study that it was trained on. */
int fluxloop_load(const char* path, fluxloop_model** model);
/* Makes one turn of this thread's calls between the two, such as a set and the evaluate that goes
 * with it. They nest. Load, free and use no other model meanwhile. */
int fluxloop_lock(fluxloop_model* model);
int fluxloop_unlock(fluxloop_model* model);
/* Writes a reduced model, with what it has learned from the solver, to a new file. */
int fluxloop_save(fluxloop_model* model, const char* path);
int fluxloop_allow_solver(fluxloop_model* model, int allowed);
/* How often the solver has had to answer. */
int fluxloop_hand_overs(fluxloop_model* model, size_t* count);

/* These change the study by its dotted keys, such as "materials.rail.conductivity", "time.end" or
 * "tolerance". The next call that uses the study checks them all together. A device that has been
 * started keeps its settings until the next start. */
int fluxloop_set(fluxloop_model* model, const char* key, double value);
int fluxloop_set_yaml(fluxloop_model* model, const char* key, const char* value);
int fluxloop_set_waveform(fluxloop_model* model, size_t count, const double* times,
                          const double* currents);

/* The output times, of which a static problem has one. With frequencies they number the frames:
   the real and the imaginary part for each. `times` has room for `capacity`. */
int fluxloop_times(fluxloop_model* model, size_t capacity, double* times, size_t* count);
/* B as [point][time][component], with room for `capacity` numbers. The estimate is the relative
 * error of the worst point, or of all together if they are over 100, and 0 if the solver has
 * answered. */
int fluxloop_evaluate(fluxloop_model* model, size_t count, const double* points, size_t capacity,
                      double* flux, double* error_estimate);

/* Puts the device at rest, to be stepped and watched at these points. Errors are judged against the
 * largest current so far, or against `expected_current` if that is larger. Points in or at a
 * conductor need it for short steps, since at first their field is nothing. */
int fluxloop_start(fluxloop_model* model, size_t count, const double* points,
                   double expected_current);
/* The current changes linearly to this one. */
int fluxloop_step_current(fluxloop_model* model, double duration, double current,
                          fluxloop_terminal* terminal);
/* The voltage is held at this one. */
int fluxloop_step_voltage(fluxloop_model* model, double duration, double voltage,
                          fluxloop_terminal* terminal);
/* From the next step on. */
int fluxloop_set_conductivity(fluxloop_model* model, const char* region, double conductivity);
/* B after the last step, as [point][component]. */
int fluxloop_flux_density(fluxloop_model* model, size_t capacity, double* flux);
/* The Joule power in a region after the last step. */
int fluxloop_power(fluxloop_model* model, const char* region, double* power);
/* The state is `count` numbers. It can be restored into any started model of the same file; after a
 * hand-over, of the file that fluxloop_save then writes. */
int fluxloop_save_state(fluxloop_model* model, size_t capacity, double* state, size_t* count);
int fluxloop_restore_state(fluxloop_model* model, size_t count, const double* state);

#ifdef __cplusplus
}
#endif

#endif
