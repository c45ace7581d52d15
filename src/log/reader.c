/* Searches each line for literals, and hands the few that hold one to whoever wants them. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "log/boilerplate.h"
#include "log/expected.h"
#include "log/facts.h"
#include "log/fields.h"
#include "log/input.h"
#include "log/log.h"
#include "log/messages.h"
#include "log/quoted.h"
#include "log/seam.h"
#include "log/wrap.h"
#include "report/report.h"
#include "util/text.h"

enum {
    /* Of a longer line, only what lies around each hit is examined and quoted. */
    LONGEST_PASSAGE = 1500,
    EXCERPT_BEFORE = 300,
    EXCERPT_AFTER = 500,
    OPENING_BYTES = 128 * 1024,
};

struct log_reader {
    cJSON *report;
    cJSON *file_names;
    const char *file;
    size_t position; /* of the line at hand */
    struct literal_set *literals;
    struct prefix_rules *prefixes;
    struct quoted_reader *quoted;
    struct boilerplate *boilerplate;
    struct expected *expected;
    struct message_store *messages;
    struct fact_finder *facts;
    struct wrapped wrapped;
    struct buffer opening;
    struct literal_hit *hits; /* of the line at hand */
    size_t hit_count, hit_capacity;
    struct question question;
    char passage[LONGEST_PASSAGE + 1];
};

struct log_reader *log_reader_new(const struct database *database, cJSON *report)
{
    struct log_reader *reader = xcalloc(1, sizeof *reader);
    reader->report = report;
    reader->file_names = cJSON_CreateArray();
    reader->literals = literal_set_new();
    reader->prefixes = prefix_rules_new();
    reader->quoted = quoted_reader_new(database, reader->literals, reader->prefixes);
    reader->boilerplate = boilerplate_new(reader->literals, reader->prefixes);
    reader->expected = expected_new(reader->literals, reader->prefixes);
    reader->messages = message_store_new(database, reader->literals, reader->prefixes);
    reader->facts = fact_finder_new(database, reader->literals, reader->prefixes);
    for (const char *const *cue = question_cues; *cue; cue++)
        literal_set_add(reader->literals, *cue);
    return reader;
}

void log_reader_free(struct log_reader *reader)
{
    if (!reader)
        return;
    quoted_reader_free(reader->quoted);
    boilerplate_free(reader->boilerplate);
    expected_free(reader->expected);
    message_store_free(reader->messages);
    fact_finder_free(reader->facts);
    prefix_rules_free(reader->prefixes);
    literal_set_free(reader->literals);
    buffer_release(&reader->wrapped.text);
    buffer_release(&reader->opening);
    cJSON_Delete(reader->file_names);
    free(reader->hits);
    free(reader);
}

static int hit_order(const void *first, const void *second)
{
    const struct literal_hit *one = first, *other = second;
    return one->start != other->start ? (one->start < other->start ? -1 : 1)
                                      : (one->id > other->id) - (one->id < other->id);
}

/* Copies the hits, since those who get them may search again. */
static bool hits_find(struct log_reader *reader, const char *text, size_t length)
{
    const struct literal_hit *hits =
        literal_set_find(reader->literals, text, length, &reader->hit_count);
    if (!reader->hit_count)
        return false;
    if (reader->hit_count > reader->hit_capacity) {
        reader->hit_capacity = 2 * reader->hit_count;
        reader->hits = xreallocarray(reader->hits, reader->hit_capacity, sizeof *hits);
    }
    memcpy(reader->hits, hits, reader->hit_count * sizeof *hits);
    if (length > LONGEST_PASSAGE)
        qsort(reader->hits, reader->hit_count, sizeof *hits, hit_order);
    return true;
}

/* The text from `start` to `end` less its prefix, with the hits from `first` to `last`. */
static struct passage passage_cut(struct log_reader *reader, const struct line *line, size_t start,
                                  size_t end, size_t first, size_t last)
{
    size_t prefix = prefix_length(reader->prefixes, line->text + start, end - start);
    for (const struct literal_hit *hit = reader->hits + first; hit < reader->hits + last; hit++)
        if (hit->start < start + prefix && hit->end > start + prefix)
            prefix = hit->start > start ? hit->start - start : 0;
    start += prefix;
    size_t repeats = repeats_unwrap(reader->prefixes, line->text, &start, &end);
    memcpy(reader->passage, line->text + start, end - start);
    reader->passage[end - start] = '\0';

    /* What was found in the prefix, such as a host called "error", is not in the passage. */
    size_t kept = first;
    for (const struct literal_hit *hit = reader->hits + first; hit < reader->hits + last; hit++)
        if (hit->start >= start && hit->end <= end)
            reader->hits[kept++] =
                (struct literal_hit){hit->id, hit->start - start, hit->end - start};
    return (struct passage){
        .text = reader->passage,
        .length = end - start,
        .hash = bytes_hash(0, reader->passage, end - start),
        .file = reader->file,
        .line = line->number,
        .position = reader->position,
        .is_excerpt = line->length > LONGEST_PASSAGE,
        .repeats = repeats,
        .hits = reader->hits + first,
        .hit_count = kept - first,
    };
}

static void passage_offer(struct log_reader *reader, const struct passage *passage)
{
    message_store_offer(reader->messages, passage);
    fact_finder_offer(reader->facts, passage);
    question_note(&reader->question, passage->text);
}

/* Cuts between words where it can: redaction would not know half a path or token for what it is. */
static void long_line_read(struct log_reader *reader, const struct line *line)
{
    for (size_t first = 0, last; first < reader->hit_count; first = last) {
        struct literal_hit hit = reader->hits[first];
        last = first + 1;
        if (hit.start < line->from || hit.start >= line->to)
            continue;
        size_t reach = hit.end;
        for (; last < reader->hit_count && reader->hits[last].start < line->to &&
               reader->hits[last].end <= hit.start + EXCERPT_AFTER;
             last++)
            reach = reader->hits[last].end > reach ? reader->hits[last].end : reach;

        size_t start = hit.start > EXCERPT_BEFORE ? hit.start - EXCERPT_BEFORE : 0;
        size_t end = reach + EXCERPT_AFTER < line->length ? reach + EXCERPT_AFTER : line->length;
        end = end < start + LONGEST_PASSAGE ? end : start + LONGEST_PASSAGE;
        const char *space = memchr(line->text + start, ' ', hit.start - start);
        if (start && space)
            start = (size_t)(space - line->text);
        space = end > reach ? memrchr(line->text + reach, ' ', end - reach) : NULL;
        if (end < line->length && space)
            end = (size_t)(space - line->text);
        struct passage passage = passage_cut(reader, line, start, end, first, last);
        passage_offer(reader, &passage);
    }
}

/* False for a text that is too long or holds no literal. */
static bool passage_find(struct log_reader *reader, const char *text, size_t length, size_t number,
                         struct passage *passage)
{
    struct line line = {text, length, .number = number};
    if (length > LONGEST_PASSAGE || !hits_find(reader, text, length))
        return false;
    *passage = passage_cut(reader, &line, 0, length, 0, reader->hit_count);
    return true;
}

/* For facts alone: a field is no message. */
static void field_offer(struct log_reader *reader, const struct line *line, size_t visible_length)
{
    char field[FIELD_SIZE];
    if (!field_read(&reader->question, reader->prefixes, line, field))
        return;
    struct passage passage;
    if (passage_find(reader, field, strlen(field), line->number, &passage))
        fact_finder_offer(reader->facts, &passage);
    hits_find(reader, line->text, visible_length);
}

/* People set part of a message in bold or as code, which breaks up its wording. */
static void emphasised_read(struct log_reader *reader, const struct passage *marked)
{
    /* The dynamic loader opens its quotations with a lone backtick. */
    bool has_code = strchr(marked->text, '`') != strrchr(marked->text, '`');
    if (!has_code && !strstr(marked->text, "**"))
        return;
    char plain[LONGEST_PASSAGE + LINE_PADDING] = "";
    size_t length = 0;
    for (const char *at = marked->text; *at; at++)
        if (text_starts(at, "**"))
            at++;
        else if (*at != '`')
            plain[length++] = *at;
    struct passage passage;
    bool all_code = *marked->text == '`' && text_ends(marked->text, "`");
    if (!passage_find(reader, plain, length, marked->line, &passage))
        return;
    if (all_code)
        fact_finder_offer(reader->facts, &passage);
    message_store_offer_rewritten(reader->messages, &passage);
}

/* Whether the line at hand is xpu-doctor's, a template's or only hoped for, and so no evidence. */
static bool line_withhold(struct log_reader *reader, const struct line *line, size_t visible_length)
{
    enum quoted_line quoted =
        quoted_reader_offer(reader->quoted, line, reader->hits, reader->hit_count);
    if (quoted == QUOTED_FACTS && visible_length <= LONGEST_PASSAGE) {
        struct line row = {line->text, visible_length, .number = line->number};
        struct passage passage = passage_cut(reader, &row, 0, row.length, 0, reader->hit_count);
        fact_finder_offer_summary(reader->facts, &passage);
    }
    return quoted ||
           boilerplate_covers(reader->boilerplate, line, reader->hits, reader->hit_count) ||
           expected_covers(reader->expected, line, reader->hits, reader->hit_count);
}

static void line_read(const struct line *line, void *context)
{
    struct log_reader *reader = context;
    if (reader->opening.length < OPENING_BYTES)
        buffer_join(&reader->opening, "\n", line->text);
    reader->position = line->position;
    struct line visible = *line;
    while (visible.length && isblank((unsigned char)line->text[visible.length - 1]))
        visible.length--;
    hits_find(reader, line->text, visible.length);
    if (line_withhold(reader, line, visible.length)) {
        wrapped_close(&reader->wrapped);
        return;
    }

    /* A progress bar or a record's other fields may part two lines that belong together. */
    bool is_aside = line->kind == LINE_WRAPPER || (line->kind == LINE_OVERWRITTEN &&
                                                   (!line->length || text_has(line->text, "%")));
    if (!is_aside)
        field_offer(reader, line, visible.length);
    struct passage passage;
    if (visible.length > LONGEST_PASSAGE) {
        long_line_read(reader, &visible);
    } else if (reader->hit_count) {
        passage = passage_cut(reader, &visible, 0, visible.length, 0, reader->hit_count);
        passage_offer(reader, &passage);
        emphasised_read(reader, &passage);
    }

    struct wrapped *wrapped = &reader->wrapped;
    if (!is_aside && wrapped_extend(wrapped, reader->prefixes, line) &&
        passage_find(reader, wrapped->text.data, wrapped->text.length, wrapped->first_line,
                     &passage))
        message_store_offer_rewritten(reader->messages, &passage);
}

static bool stream_read(struct log_reader *reader, FILE *stream, const char *name,
                        struct error *error)
{
    if (!stream)
        return error_set(error, "cannot read %s: %s", name, strerror(errno));
    cJSON *copy = json_new_text(name);
    cJSON_AddItemToArray(reader->file_names, copy);
    reader->file = copy->valuestring;
    quoted_reader_start_file(reader->quoted, reader->file);
    boilerplate_start_file(reader->boilerplate);
    expected_start_file(reader->expected);
    wrapped_close(&reader->wrapped);
    reader->question = (struct question){0};

    struct seams seams = {reader->literals, reader->prefixes, line_read, .context = reader};
    struct line_splitter *splitter = line_splitter_new(seams_visit, &seams);
    bool complete = input_stream(stream, name, splitter, error);
    line_splitter_free(splitter);
    seams_finish(&seams);
    return complete;
}

bool log_read_fd(struct log_reader *reader, int fd, const char *name, struct error *error)
{
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    autofclose FILE *stream = copy < 0 ? NULL : fdopen(copy, "r");
    if (!stream && copy >= 0)
        close(copy);
    return stream_read(reader, stream, name, error);
}

void log_read_text(struct log_reader *reader, const char *text, size_t length, const char *name)
{
    autofclose FILE *stream = length ? fmemopen((char *)text, length, "r") : NULL;
    stream_read(reader, stream, name, NULL);
}

char *log_take_opening(struct log_reader *reader)
{
    return buffer_steal(&reader->opening);
}

void log_finish(struct log_reader *reader)
{
    quoted_reader_report(reader->quoted, reader->report);
    message_store_report(reader->messages, reader->report);
    fact_finder_report(reader->facts, reader->report);
}
