/* The linker sends the product's calls of the functions that local.mk lists to __wrap_NAME. */
#ifndef WSAG_SIMULATION_WRAP_H
#define WSAG_SIMULATION_WRAP_H

/** Has the compiler check that the stand-in is of the real one's type. */
#define WRAPPED(name) __typeof__(name) __wrap_##name, __real_##name

#endif
