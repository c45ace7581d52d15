#include "issues/advice.h"

#include "issues/template.h"
#include "issues/vocabulary.h"
#include "issues/windows.h"
#include "report/report.h"
#include "util/text.h"

static bool on_windows(const cJSON *report)
{
    return text_is(fact_text(report, "os.kind"), "windows");
}

static const cJSON *commands_for_system(const cJSON *commands, const cJSON *report)
{
    const char *system = on_windows(report) ? "windows" : fact_text(report, "os.id");
    if (system && json_get(commands, system))
        return json_get(commands, system);
    json_each(like, fact_value(report, "os.like"))
        if (cJSON_IsString(like) && json_get(commands, like->valuestring))
            return json_get(commands, like->valuestring);
    return json_get(commands, "any");
}

static void set_filled(cJSON *object, const cJSON *from, const char *key, const struct scope *scope)
{
    if (!json_text(from, key))
        return;
    autofree char *text =
        template_fill(json_text(from, key), TEMPLATE_PROSE, scope->report, scope->device);
    json_set_text(object, key, text);
}

/* NULL where the report's system has no such command. */
static char *command_filled(const char *line, bool for_posix, const struct scope *scope)
{
    if (!line)
        return NULL;
    autofree char *command = template_fill(line, TEMPLATE_COMMAND, scope->report, scope->device);
    return for_posix && on_windows(scope->report) ? command_for_windows(command) : steal(command);
}

static void add_commands(cJSON *array, const cJSON *lines, const struct scope *scope)
{
    json_each(line, lines) {
        autofree char *command =
            command_filled(line->valuestring, !text_is(lines->string, "windows"), scope);
        if (command)
            json_append_text(array, command);
    }
}

static void remedy_fill(cJSON *remedy, const cJSON *advice, const struct scope *scope)
{
    set_filled(remedy, advice, "summary", scope);
    const cJSON *commands = json_get(advice, "commands");
    const cJSON *lines = commands_for_system(commands, scope->report);
    add_commands(json_array(remedy, "commands"), lines, scope);
    /* A paste seldom names its distribution: offer each, labelled. */
    if (!lines && !on_windows(scope->report) && !fact_value(scope->report, "os.id"))
        json_each(system, commands)
            add_commands(json_array(json_object(remedy, "commands_by_system"), system->string),
                         system, scope);
    json_copy(remedy, advice, "environment");
    json_copy(remedy, advice, "probe");
}

cJSON *finding_new(const struct scope *scope, const cJSON *issue, const char *severity,
                   const char *certainty, cJSON *evidence)
{
    cJSON *finding = cJSON_CreateObject();
    json_copy(finding, issue, "id");
    json_set_text(finding, "device", json_text(scope->device, "id"));
    json_set_text(finding, "severity", severity);
    json_set_text(finding, "certainty", certainty);
    json_copy(finding, issue, "layer");
    set_filled(finding, issue, "title", scope);
    set_filled(finding, issue, "cause", scope);
    json_set(finding, "evidence", evidence);
    remedy_fill(json_object(finding, "remedy"), json_get(issue, "remedy"), scope);
    autofree char *distinguish = command_filled(json_text(issue, "distinguish"), true, scope);
    json_set_text(finding, "distinguish", distinguish);
    if (json_text(issue, "layer"))
        json_set_text(
            finding, "action",
            json_text_or(issue, "action", layer_default_action(json_text(issue, "layer"))));
    json_copy(finding, issue, "established");
    json_copy(finding, issue, "fixed_in");
    json_copy(finding, issue, "references");
    return finding;
}
