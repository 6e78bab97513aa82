#pragma once

// The widest vector instructions that the processor has are chosen when the library is loaded.
#if defined(__x86_64__) && !defined(__clang__)
#define FLUXLOOP_VECTOR_CLONES [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define FLUXLOOP_VECTOR_CLONES
#endif
