/* A byte permutation from AVX-512 VBMI, which x86-64-v4 does not include. */
#include <immintrin.h>

#include "sample.h"

__attribute__((target("avx512vbmi"))) int sample_work(int seed)
{
    const __m512i bytes = _mm512_set1_epi32(seed);
    return _mm_cvtsi128_si32(_mm512_castsi512_si128(_mm512_permutexvar_epi8(bytes, bytes)));
}
