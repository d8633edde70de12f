/* Marks the fields of a struct that a checkpoint holds. A mark ends its declaration and means
 * nothing to the compiler: checkpoint/fields.awk makes the code that saves and loads the fields.
 * A recording is not trusted, so every number has a range. */
#ifndef RANKTOP_UTIL_SAVED_H
#define RANKTOP_UTIL_SAVED_H

#include <stdint.h>

#define SAVED /* a flag, a text, a set of CPUs, a struct, or a pointer that owns one */
#define SAVED_IN(least, most)   /* a number, or an array of numbers. A real may also be NAN */
#define SAVED_LIST(count, most) /* a pointer to as many structs as the field `count` says */
#define SAVED_BY(function)      /* which is given the archive, and the field's address */

#define MOST_NUMBER (INT64_C(1) << 61) /* two such numbers can be added */
#define MOST_TIME (INT64_C(1) << 56)   /* ms or ticks */
#define MOST_REAL 1e30
#define MOST_PERCENT 1e9
enum { MOST_ITEMS = 1 << 21 };

#endif
