#include "image/choice.h"

#include "issues/version.h"
#include "util/text.h"

static const struct {
    enum outcome with_ir, without_ir;
    const char *reason;
} causes[] = {
    [CAUSE_BUILT_FOR_IT] = {OUTCOME_NATIVE, OUTCOME_NATIVE, "the driver takes its native code"},
    [CAUSE_COMPATIBLE] = {OUTCOME_NATIVE, OUTCOME_NATIVE,
                          "the driver takes native code built for a compatible GPU"},
    [CAUSE_ONLY_IR] = {OUTCOME_JIT, OUTCOME_JIT, "it is shipped as IR, not as native code"},
    [CAUSE_OTHER_GPUS] = {OUTCOME_JIT, OUTCOME_UNUSABLE, "its native code is for other GPUs"},
    [CAUSE_PATCH_TOKENS] = {OUTCOME_JIT, OUTCOME_UNUSABLE,
                            "its native code is patch tokens, which this driver has dropped"},
    [CAUSE_CACHE_POLICY] = {OUTCOME_JIT, OUTCOME_UNUSABLE,
                            "its native code has a cache policy that this driver rejects"},
    [CAUSE_NOT_OFFERED] = {OUTCOME_UNUSABLE, OUTCOME_UNUSABLE,
                           "it was compiled for other devices only"},
    [CAUSE_UNKNOWN_GPU] = {OUTCOME_UNKNOWN, OUTCOME_UNKNOWN,
                           "the tables do not say which code this GPU takes"},
    [CAUSE_UNKNOWN_REVISION] = {OUTCOME_UNKNOWN, OUTCOME_UNKNOWN,
                                "its native code fits only some revisions of the chip"},
    [CAUSE_UNKNOWN_FORMAT] = {OUTCOME_UNKNOWN, OUTCOME_UNKNOWN,
                              "the tables do not know its patch-token version"},
    [CAUSE_UNKNOWN_ORDER] = {OUTCOME_UNKNOWN, OUTCOME_UNKNOWN,
                             "several images have the kernel, and the runtime may pick any"},
};

enum outcome choice_outcome(struct choice choice)
{
    return choice.has_ir ? causes[choice.cause].with_ir : causes[choice.cause].without_ir;
}

const char *choice_reason(struct choice choice)
{
    return causes[choice.cause].reason;
}

const char *outcome_name(enum outcome outcome)
{
    static const char *const names[] = {"native", "jit", "unknown", "unusable"};
    return names[outcome];
}

static enum cause judge_patch_tokens(const struct member *member, const struct target *target)
{
    if (member->core_family != target->core_family)
        return CAUSE_OTHER_GPUS;
    if (!target->patch_token_version)
        return CAUSE_PATCH_TOKENS;
    return text_is(member->format_version, target->patch_token_version) ? CAUSE_BUILT_FOR_IT
                                                                        : CAUSE_UNKNOWN_FORMAT;
}

static enum cause judge_zebin(const struct member *member, const struct target *target)
{
    if (member->product_config && target->reads_product_config) {
        for (size_t index = 0; index < ARRAY_LENGTH(target->compatible_configs); index++)
            if (member->product_config == target->compatible_configs[index] &&
                member->product_config != target->product_config)
                return CAUSE_COMPATIBLE;
        return member->product_config == target->product_config ? CAUSE_BUILT_FOR_IT
                                                                : CAUSE_OTHER_GPUS;
    }
    if ((!member->core_family && !member->product_family) ||
        (member->core_family && member->core_family != target->core_family))
        return CAUSE_OTHER_GPUS;
    if (member->product_family && member->product_family != target->product_family)
        return target->product_family ? CAUSE_OTHER_GPUS : CAUSE_UNKNOWN_GPU;
    return member->checks_revision ? CAUSE_UNKNOWN_REVISION : CAUSE_BUILT_FOR_IT;
}

static enum cause judge_member(const struct member *member, const struct target *target)
{
    if (member->format == NATIVE_NONE)
        return CAUSE_ONLY_IR;
    return member->format == NATIVE_ZEBIN ? judge_zebin(member, target)
                                          : judge_patch_tokens(member, target);
}

static bool is_rejection(enum cause cause)
{
    return cause == CAUSE_ONLY_IR || cause == CAUSE_OTHER_GPUS || cause == CAUSE_PATCH_TOKENS;
}

static bool breaks_cache_policy(const struct member *member, const struct target *target)
{
    const char *through = json_text(target->cache_policy, "zebin_through");
    if (!through || member->format != NATIVE_ZEBIN)
        return false;
    enum version_order order = version_compare(VERSION_DOTTED, member->format_version, through);
    return (order == VERSION_OLDER || order == VERSION_WITHIN) &&
           !text_has(member->build_options, json_text_or(target->cache_policy, "options", ""));
}

/* What follows the prefix, or NULL. This runs for every image, target, pattern and member. */
static inline const char *after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++, text++)
        if (*text != *prefix)
            return NULL;
    return text;
}

/* Like the driver, by prefix: only the first such member counts, and 64.12.1 finds 64.12.10.0. */
static inline const struct member *find_member(const struct program *program, const char *width,
                                               const char *prefix)
{
    for (size_t index = 0; prefix && index < program->member_count; index++) {
        const char *rest = after(program->members[index].name, width);
        if (rest && after(rest, prefix))
            return &program->members[index];
    }
    return NULL;
}

static struct choice search_archive(const struct program *program, const struct target *target,
                                    const struct member **taken)
{
    const char *const prefixes[] = {target->exact_name.text, target->release_name.text,
                                    target->prefixes[0], target->prefixes[1]};
    const struct member *generic = find_member(program, "", "generic_ir");
    bool generic_ir = generic && generic->has_ir;
    struct choice fallback = {CAUSE_OTHER_GPUS, generic_ir};
    for (size_t index = 0; index < ARRAY_LENGTH(prefixes); index++) {
        const struct member *member = find_member(program, "64.", prefixes[index]);
        if (!member)
            continue;
        enum cause cause = judge_member(member, target);
        if (!is_rejection(cause)) {
            *taken = member;
            return (struct choice){cause, member->has_ir || generic_ir};
        }
        fallback.has_ir |= member->has_ir;
        if (cause == CAUSE_PATCH_TOKENS)
            fallback.cause = cause;
    }
    return fallback;
}

static struct choice ask_driver(const struct program *program, const struct target *target,
                                const struct member **taken)
{
    const struct member *first = &program->members[0];
    if (program->member_count == 1 && first->format == NATIVE_NONE)
        return (struct choice){CAUSE_ONLY_IR, true};
    if (!target->product_config || !target->core_family)
        return (struct choice){CAUSE_UNKNOWN_GPU, false};
    if (program->kind == PROGRAM_FAT)
        return search_archive(program, target, taken);
    *taken = first;
    return (struct choice){judge_member(first, target), first->has_ir};
}

struct choice choice_make(const struct image *image, const struct program *program,
                          const struct target *target, const struct member **taken)
{
    *taken = NULL;
    if (image->target == IMAGE_FOREIGN)
        return (struct choice){CAUSE_NOT_OFFERED, false};
    struct choice choice = ask_driver(program, target, taken);
    if (image->one_architecture &&
        (choice.cause == CAUSE_OTHER_GPUS || choice.cause == CAUSE_COMPATIBLE))
        choice.cause = CAUSE_NOT_OFFERED;
    if (*taken && choice_outcome(choice) == OUTCOME_NATIVE && breaks_cache_policy(*taken, target))
        choice.cause = CAUSE_CACHE_POLICY;
    if (choice_outcome(choice) != OUTCOME_NATIVE)
        *taken = NULL;
    return choice;
}
