/* Student's t-test on the logarithms of the run times, two-sided at 5%, with the noise pooled over
 * all layouts. */
#include "summary/race.h"

#include <math.h>

#define LEAST_NOISE 0.005
#define USUAL_NOISE 0.03
#define FOUND_IN_FOUR_OF_FIVE 0.84 /* the normal quantile */

void racer_add(struct racer *racer, double seconds)
{
    const double step = log(seconds) - racer->mean_log;
    racer->sum += seconds;
    racer->mean_log += step / (double)++racer->count;
    racer->squares += step * (log(seconds) - racer->mean_log);
}

double racer_spread(const struct racer *racer)
{
    const double count = (double)racer->count;
    return count > 1 ? racer->sum / count * sqrt(racer->squares / (count - 1)) : NAN;
}

/* The 97.5% quantile. From five degrees of freedom on, its series is within 0.5%. */
static double critical_t(size_t freedom)
{
    static const double few[] = { INFINITY, 12.706, 4.303, 3.182, 2.776 };
    const double n = (double)freedom;
    return freedom < sizeof few / sizeof *few
               ? few[freedom]
               : 1.96 + 2.372 / n + 2.823 / (n * n) + 2.556 / (n * n * n);
}

static size_t runs_needed(double gap, const struct race_result *result, size_t least)
{
    for (size_t runs = least; runs <= MOST_RUNS_TO_ADVISE; runs++)
        if (gap >= (critical_t(2 * runs - 2) + FOUND_IN_FOUR_OF_FIVE) * result->noise *
                       sqrt(2 / (double)runs))
            return runs;
    return 0;
}

struct race_result race_judge(const struct racer *racers, size_t count, double resolution)
{
    size_t freedom = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        freedom += racers[i].count - 1;
        squares += racers[i].squares;
    }
    const double least = fmax(LEAST_NOISE, resolution / 2 / exp(racers->mean_log));
    struct race_result result = { freedom > 1 && racers->count > 1,
                                  .is_noise_assumed = freedom < 2 };
    result.noise =
        fmax(result.is_noise_assumed ? USUAL_NOISE : sqrt(squares / (double)freedom), least);
    for (size_t i = 1; i < count; i++)
        result.has_winner &= racers[i].mean_log - racers->mean_log >
                             critical_t(freedom) * result.noise *
                                 sqrt(1 / (double)racers->count + 1 / (double)racers[i].count);
    const size_t fewest = racers[0].count < racers[1].count ? racers[0].count : racers[1].count;
    if (!result.has_winner)
        result.runs_needed = runs_needed(racers[1].mean_log - racers->mean_log, &result,
                                         result.is_noise_assumed ? 3 : fewest + 1);
    return result;
}
