/* What each sample kernel provides to main.c. */
#ifndef RANKTOP_TESTS_BINARY_SAMPLE_H
#define RANKTOP_TESTS_BINARY_SAMPLE_H

int sample_work(int seed);

#endif
