/* cmocka, with the headers that it needs first. */
#ifndef RANKTOP_TESTS_UNIT_H
#define RANKTOP_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#endif
