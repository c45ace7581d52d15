/* Comparisons of a device's results with the host's. */
#include <math.h>

#include "probes/run.h"
#include "worker/journal.h"

struct comparison {
    const char *what;
    const void *got;
    size_t element_size, count;
    size_t wrong, first_wrong;
};

static void note_difference(struct comparison *comparison, size_t index)
{
    if (comparison->wrong++ == 0)
        comparison->first_wrong = index;
}

static bool still_poisoned(const struct comparison *comparison)
{
    const unsigned char *bytes = comparison->got;
    for (size_t at = 0; at < comparison->count * comparison->element_size; at++)
        if (bytes[at] != POISON_BYTE)
            return false;
    return true;
}

static bool fail_comparison(struct probe_run *run, const struct comparison *comparison,
                            const char *values)
{
    journal_stage(STAGE_VERIFY);
    if (still_poisoned(comparison)) {
        probe_set_outcome(run, "no-effect");
        return probe_fail(run, "%s: every call succeeded, but nothing was written",
                          comparison->what);
    }
    probe_set_outcome(run, "wrong-values");
    return probe_fail(run, "%s: wrong at %zu of %zu places; element %zu is %s", comparison->what,
                      comparison->wrong, comparison->count, comparison->first_wrong, values);
}

bool probe_expect_words(struct probe_run *run, const char *what, const uint32_t *got,
                        const uint32_t *wanted, size_t count)
{
    if (!got)
        return false;
    struct comparison comparison = {what, got, sizeof *got, count, 0, 0};
    for (size_t index = 0; index < count; index++)
        if (got[index] != wanted[index])
            note_difference(&comparison, index);
    if (!comparison.wrong)
        return true;
    autofree char *values = xasprintf("0x%08x, not 0x%08x", got[comparison.first_wrong],
                                      wanted[comparison.first_wrong]);
    return fail_comparison(run, &comparison, values);
}

static double real_at(const struct comparison *comparison, size_t index)
{
    return comparison->element_size == sizeof(float) ? ((const float *)comparison->got)[index]
                                                     : ((const double *)comparison->got)[index];
}

static bool expect_reals(struct probe_run *run, struct comparison comparison, const double *wanted,
                         double tolerance)
{
    if (!comparison.got)
        return false;
    for (size_t index = 0; index < comparison.count; index++)
        if (!(fabs(real_at(&comparison, index) - wanted[index]) <= tolerance)) /* NaN is wrong */
            note_difference(&comparison, index);
    if (!comparison.wrong)
        return true;
    int digits = comparison.element_size == sizeof(float) ? 9 : 17;
    autofree char *values =
        xasprintf("%.*g, not %.*g", digits, real_at(&comparison, comparison.first_wrong), digits,
                  wanted[comparison.first_wrong]);
    return fail_comparison(run, &comparison, values);
}

bool probe_expect_floats(struct probe_run *run, const char *what, const float *got,
                         const double *wanted, size_t count, double tolerance)
{
    return expect_reals(run, (struct comparison){what, got, sizeof *got, count, 0, 0}, wanted,
                        tolerance);
}

bool probe_expect_doubles(struct probe_run *run, const char *what, const double *got,
                          const double *wanted, size_t count, double tolerance)
{
    return expect_reals(run, (struct comparison){what, got, sizeof *got, count, 0, 0}, wanted,
                        tolerance);
}
