/* One AdamW step, over one tensor given as arguments or over many whose addresses are in a table. */

#define BETA1 0.875f
#define BETA2 0.9375f
#define EPSILON 0x1p-20f
#define DECAY 0.984375f

typedef struct {
    ulong weights, gradients, means, variances;
    uint count, aligned;
} tensor_row;

typedef struct {
    uint tensor, chunk;
} group_row;

/* Serves both float and float4. `step_size` and `root_correction` hold the bias corrections. */
#define ADAMW(type, at)                                                                      \
    do {                                                                                     \
        type gradient = ((global const type *)gradients)[at];                                \
        type mean = BETA1 * ((global type *)means)[at] + (1 - BETA1) * gradient;             \
        type variance =                                                                      \
            BETA2 * ((global type *)variances)[at] + (1 - BETA2) * gradient * gradient;      \
        ((global type *)means)[at] = mean;                                                   \
        ((global type *)variances)[at] = variance;                                           \
        ((global type *)weights)[at] =                                                       \
            DECAY * ((global type *)weights)[at] -                                           \
            step_size * mean / (sqrt(variance) / root_correction + EPSILON);                 \
    } while (0)

kernel void adamw_single(global float *weights, global const float *gradients, global float *means,
                         global float *variances, uint first, uint count, float step_size,
                         float root_correction)
{
    if (get_global_id(0) < count)
        ADAMW(float, first + get_global_id(0));
}

kernel void adamw_foreach(global const tensor_row *tensors, global const group_row *groups,
                          uint chunk_size, float step_size, float root_correction)
{
    group_row work = groups[get_group_id(0)];
    tensor_row row = tensors[work.tensor];
    uint start = work.chunk * chunk_size, count = min(row.count - start, chunk_size);
    global float *weights = (global float *)row.weights + start;
    global const float *gradients = (global const float *)row.gradients + start;
    global float *means = (global float *)row.means + start;
    global float *variances = (global float *)row.variances + start;

    uint vectors = row.aligned ? count / 4 : 0;
    for (uint at = get_local_id(0); at < vectors; at += get_local_size(0))
        ADAMW(float4, at);
    for (uint at = 4 * vectors + get_local_id(0); at < count; at += get_local_size(0))
        ADAMW(float, at);
}
