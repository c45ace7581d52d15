#include "probes/run.h"

enum {
    ITEMS = 1024
};

/* What each work-item of kernels/subgroups.cl writes. */
enum field {
    SUBGROUP,
    LANE,
    SIZE,
    SUM,
    RUNNING_SUM,
    FIRST_VALUE,
    FIELDS,
};

/* What one item of a work-group should have written, given where all of them say they stood. */
static void record_expect(const uint32_t *records, const uint32_t *values, uint32_t group,
                          uint32_t item, uint32_t wanted[FIELDS])
{
    const uint32_t *own = records + item * FIELDS;
    for (enum field field = 0; field < FIELDS; field++)
        wanted[field] = 0;
    wanted[SUBGROUP] = own[SUBGROUP] % group;
    for (uint32_t other = 0; other < group; other++) {
        const uint32_t *theirs = records + other * FIELDS;
        if (theirs[SUBGROUP] != own[SUBGROUP])
            continue;
        wanted[LANE] += theirs[LANE] < own[LANE] || (theirs[LANE] == own[LANE] && other < item);
        wanted[SIZE]++;
        wanted[SUM] += values[other];
        wanted[RUNNING_SUM] += theirs[LANE] <= own[LANE] ? values[other] : 0;
        wanted[FIRST_VALUE] += theirs[LANE] == 0 ? values[other] : 0;
    }
}

bool probe_subgroups(struct probe_run *run)
{
    if (!run->device->info.subgroup_sizes[0])
        return probe_unsupported(run, "the driver names no sub-group size for this device");
    struct compute_kernel *kernel = probe_kernel(run, "subgroups", "subgroups_reduce");
    if (!kernel)
        return false;

    uint32_t *values = probe_host(run, ITEMS * sizeof *values);
    for (uint32_t item = 0; item < ITEMS; item++)
        values[item] = probe_random_word(item);
    uint32_t group = probe_group_size(run, 128);
    const struct compute_buffer *in = probe_input(run, values, ITEMS * sizeof *values);
    const struct compute_buffer *out = in ? probe_output(run, in->size * FIELDS) : NULL;
    if (!out || !probe_launch(run, kernel, ITEMS, group, ARG_BUFFER(in), ARG_BUFFER(out)))
        return false;
    const uint32_t *records = probe_fetch(run, out);
    if (!records)
        return false;

    uint32_t *wanted = probe_host(run, out->size);
    for (uint32_t item = 0; item < ITEMS; item++) {
        uint32_t first = item - item % group;
        record_expect(records + first * FIELDS, values + first, group, item - first,
                      wanted + item * FIELDS);
    }
    return probe_expect_words(run, "sub-group results", records, wanted, ITEMS * FIELDS) &&
           probe_pass(run, "sub-groups of %u", records[SIZE]);
}
