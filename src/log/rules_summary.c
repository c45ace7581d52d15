/* The summary of an xpu-doctor report in the text. */
#include "log/rules.h"
#include "util/text.h"

#define LAYER_STATE_OF(label) ROW_START(label) "(" LAYER_STATE ")\\b"

/* A layer is "ok" once the probe that proves it has passed. */
static void layer_state_read(struct rule_context *context)
{
    autofree char *state = regex_group(context->match, 1);
    claim_value(context->claims, context->rule->fact, cJSON_CreateBool(text_is(state, "ok")),
                context->rule->weight, context->where);
}

/* clang-format off */
const struct rule summary_rules[] = {
    {IN_SUMMARY, LAYER_ROW("Compute runtime") VERSION,
     WEIGHT_LISTED, "runtime.version", NULL, NULL},
    {IN_SUMMARY, LAYER_ROW("Compiler") "IGC " VERSION,
     WEIGHT_LISTED, "igc.version", NULL, NULL},
    {IN_SUMMARY, LAYER_ROW("Level Zero loader") VERSION,
     WEIGHT_LISTED, "loader.version", NULL, NULL},
    {IN_SUMMARY, LAYER_STATE_OF("Compiler"),
     WEIGHT_LISTED, "log.kernel_verified", NULL, layer_state_read},
    {IN_SUMMARY, LAYER_STATE_OF("Level Zero loader"),
     WEIGHT_LISTED, "log.level_zero_works", NULL, layer_state_read},
    {0},
};
/* clang-format on */
