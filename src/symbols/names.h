/* Turns a symbol into the name that a programmer knows. */
#ifndef RANKTOP_SYMBOLS_NAMES_H
#define RANKTOP_SYMBOLS_NAMES_H

#include "util/text.h"

/* C++ without its arguments, and Fortran without its decoration. */
struct label names_plain(const char *symbol);
/* "MPI_Allreduce", whatever the binding or profiling prefix; or "" if it is no MPI call. */
struct label names_mpi_call(const char *symbol);

#endif
