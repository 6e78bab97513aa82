// A unit is run on other machines than the one that built it, so its binary asks for nothing newer
// than glibc 2.28, which RHEL 8 has. Every source of the unit includes this first, and so binds the
// mathematical functions that have newer versions to their first ones.
#pragma once

#if defined(__x86_64__)
#define FLUXLOOP_FIRST_VERSION(name) __asm__(".symver " #name ", " #name "@GLIBC_2.2.5");
#elif defined(__aarch64__)
#define FLUXLOOP_FIRST_VERSION(name) __asm__(".symver " #name ", " #name "@GLIBC_2.17");
#else
#define FLUXLOOP_FIRST_VERSION(name)
#endif

FLUXLOOP_FIRST_VERSION(exp)
FLUXLOOP_FIRST_VERSION(hypot)
FLUXLOOP_FIRST_VERSION(log)
FLUXLOOP_FIRST_VERSION(pow)
