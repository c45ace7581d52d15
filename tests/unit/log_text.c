#include <ctype.h>
#include <string.h>

#include "log/lines.h"
#include "log/literals.h"
#include "report/report.h"
#include "tests/lib/log.h"
#include "tests/lib/unit.h"
#include "util/text.h"

#define MESSAGE "RuntimeError: Required aspect fp64 is not supported on the device"
#define BYTES(literal) literal, sizeof(literal) - 1

/* "LINE xCOUNT TEXT" for each message, with "?" before an unrecognised one. */
static char *messages_of(const char *text, size_t length)
{
    autojson *report = log_test_read(text, length);
    autobuffer summary = {0};
    json_each(message, json_get(report, "messages"))
        buffer_printf(&summary, "%s%s%.0f x%.0f %s", summary.length ? "\n" : "",
                      json_true(message, "unrecognised") ? "?" : "",
                      json_number(message, "line", 0), json_number(message, "count", 0),
                      json_text(message, "text"));
    return buffer_steal(&summary);
}

static void expect_messages(const char *text, size_t length, const char *expected)
{
    autofree char *found = messages_of(text, length);
    ck_assert_str_eq(found, expected);
}

static const char *const prefixes[] = {
    "2026-03-14T09:26:53.5897932Z ",
    "[2026-03-14T09:26:53.589Z] ",
    "09:26:53  ",
    "[09:26:53] ",
    "2026-03-14 09:26:53,589 - ",
    "test (xpu)\tRun tests\t2026-03-14T09:26:53.5897932Z ",
    "2026-03-14T09:26:53.589793238+01:00 stderr F ",
    "2026-03-14T09:26:53.589793Z 01E ",
    "2026-03-14T09:26:53.589793Z 01O+",
    "\033_bk;t=1773480413589\a",
    "[pod/trainer-7d9f/main] ",
    " 3: ",
    "x1001c0s2b0n0.cluster.example 11: ",
    "[3] ",
    "    12\t",
    "logs/run-1.log:12:",
    "[rank12]: ",
    "[default3]:",
    "[1,0]<stderr>:",
    "(EngineCore_DP0 pid=412) ",
    "(Worker pid=9, ip=10.0.0.2) ",
    "[   12.345678] ",
    "<3>[ 1.000001][  T12] ",
    "[Sat Mar 14 09:26:53 2026] ",
    "Mar  4 09:26:53 box kernel: ",
    "Mar 14 09:26:53 box python3[4242]: ",
    "2026-03-14T09:26:53+0100 box.lan kernel: [   12.345678] ",
    "d\u00e9c. 14 09:26:53 box kernel: ",
    "Sat 2026-03-14 09:26:53 CET box kernel: ",
    "[   12.345678] box kernel: ",
    "1773480413.589793 box kernel: ",
    "[09:26:53] [Step 2/5] ",
    " 40%|####      | 4/10 [00:03<00:05,  1.10it/s]",
    "kern  :err   : [ 3.141592] ",
    "trainer-1  | ",
    "Trainer_1  | ",
    "3d-render-1  | ",
    "Mar 14 09:26:53 box ollama: ",
    "03/14/2026, 09:26:53 AM ",
    "[03/14/26 09:26:53] ",
    "09:26:53-589793 ",
    "2026-03-14 09:26:53.589793+00:00",
    "3>",
    "  cargo:warning=",
    "warning: llama-sys@0.1.2: ",
    "[llama-sys 0.1.2] ",
    "npm error ",
    "9:26AM DBG GRPC(model-127.0.0.1:40112): stderr ",
    "- [x] ",
    "[stderr] ",
    "  12   \u2502 ",
    "#12 34.56 ",
    "0.00.038.908 E ",
    "# | ",
    "> ",
    ">> > ",
    "```",
    "    ",
    "\xef\xbb\xbf",
    "&gt; ",
    "##[error]",
    "> 2026-03-14T09:26:53.5897932Z [rank0]:   ",
};

START_TEST(prefixes_are_not_quoted)
{
    autofree char *text = xasprintf("%sstarting\n%s" MESSAGE "\n", prefixes[_i], prefixes[_i]);
    expect_messages(text, strlen(text), "2 x1 " MESSAGE);
}

static const struct {
    const char *text;
    size_t length;
} disguises[] = {
    {BYTES("one\r\ntwo\r\n" MESSAGE "\r\n")},
    {BYTES("one\rtwo\r" MESSAGE "\r")},
    {BYTES("one\r\r\ntwo\r\r\n" MESSAGE "\r\r\n")},
    {BYTES("\n 0%\r50%\n10%|\u2588\u2588 |\r20%|\r" MESSAGE "\r30%\n")},
    {BYTES("\n\n\033[1;31mRuntimeError\033[0m: Required aspect \033[38:5:9mfp\033[m64 is\033(B not "
           "supported on the device\033[K")},
    {BYTES("\n\nRuntimeError: Required aspect \033]8;;file:///x\033\\fp64\033]8;;\a is not "
           "supported on the device")},
    {BYTES("\n\n^[[31mRuntimeError: Required aspect \ufffd[1mfp64#033[0m is\\u001b[m not "
           "[0;1msupported[0m on the device")},
    {BYTES("\n\nRuntimeError: Required\u00a0aspect&nbsp;fp64\u200b is\u202fnot supported on the "
           "device  ")},
    {BYTES("\xff\n\xc3\nRuntimeError: Required aspect f\xe9p64 is \0\0not\x80 supported on the "
           "device\xe2\x82")},
    {BYTES("one^M\ntwo<br>\n" MESSAGE "<br>^M\n")},
    {BYTES("<p>one</p>\n<p>two<br />\nthree<br/>" MESSAGE "</p><p>four</p>")},
    {BYTES("\n<ul>\n<li>" MESSAGE "</li>\n")},
    {BYTES("<pre>one\ntwo\n<font color=\"#C01C28\"><b>RuntimeError</b></font>: Required aspect "
           "<span style=\"color:red\">fp64</span> is not supported on the device</pre>")},
    {BYTES("\n\n{\"log\":\"" MESSAGE "\\n\",\"stream\":\"stderr\"}")},
    {BYTES("\n\n{\"body\": \"one \\\"two\\\"\\r\\n" MESSAGE "\\r\\nthree\", \"n\": 1}")},
    {BYTES("\n\n{\"text\": [\"one\\n\", \" 5%\\r" MESSAGE "\\n\"]}")},
    {BYTES(
        "\"text\": [\n  \"one\\n\",\n  \"\\u001b[31mRuntimeError\\u001B[0m: Required\\u00a0aspect "
        "\\u0066p64 is not\\ud83d\\ude00 supported on the device\\n\",\n]")},
    {BYTES("\n\nCompletedProcess(stdout=b'', stderr=b'it\\'s\\n\\x1b[2K" MESSAGE "\\n')")},
    {BYTES("\n\nb'one\\n" MESSAGE "'")},
    {BYTES("\n\nlevel=INFO msg=\"it ended\" error=\"one\\n" MESSAGE "\" tries=3")},
    {BYTES("```text\n\n" MESSAGE "\n```")},
    {BYTES("\u250c\u2500\u2510\n\u2502   \u2502\n\u2502 " MESSAGE "    \u2502\n")},
    {BYTES("\n\n<failure message=\"it &quot;ended&quot;&#10;#x1B[31m" MESSAGE "\"/>")},
    {BYTES("\n\n<error message=\"one&#xD;&#xA;&#x9;" MESSAGE "&#xD;&#xA;\"/>")},
};

START_TEST(disguises_change_neither_text_nor_line)
{
    expect_messages(disguises[_i].text, disguises[_i].length, "3 x1 " MESSAGE);
}

static const char *const readings[][2] = {
    {"`LIBUR\\_LOADER' in &lt;path&gt; &amp; \u2018x&#39; not found",
     "1 x1 `LIBUR_LOADER' in <path> & 'x' not found"},
    {"C:\\torch\\_C [10ms] [5m 3s] [1m] a&b; noisy warning",
     "1 x1 C:\\torch\\_C [10ms] [5m 3s] [1m] a&b; noisy warning"},
    {"REQUIRED ASPECT FP64 IS NOT SUPPORTED", "1 x1 REQUIRED ASPECT FP64 IS NOT SUPPORTED"},
    {"libsycl.so.8: cannot open shared\nlibfoo.so.8: cannot open shared",
     "1 x1 libsycl.so.8: cannot open shared"},
    {"zeEventHostSynchronize gave 0x70000001", "1 x1 zeEventHostSynchronize gave 0x70000001"},
    {"cc -Werror errors.c\n0 failed, 3 passed\nan error of 1%\nstd::runtime_error::what", ""},
    {"KeyError: 3\nexit code 139\nERROR x",
     "?1 x1 KeyError: 3\n?2 x1 exit code 139\n?3 x1 ERROR x"},
    /* Sixteen prefixes at most, of which the spaces here are eight. */
    {"1: 2: 3: 4: 5: 6: 7: 8: 9: noisy warning", "1 x1 9: noisy warning"},
    {"[ERROR] noisy warning", "1 x1 [ERROR] noisy warning"},
    {"[1] _XpuDeviceProperties(noisy warning", "1 x1 [1] _XpuDeviceProperties(noisy warning"},
    {"", ""},
    {"Intel\u00ae Arc\u2122 noisy warning", "1 x1 Intel(R) Arc(TM) noisy warning"},
    /* Tags are the log's own text outside a <pre>, and so is all but styling within one. */
    {"<b>noisy warning</b> <pre>", "1 x1 <b>noisy warning</b> <pre>"},
    {"<pre><b>noisy warning</b> in <module></pre> <b>", "1 x1 noisy warning in <module> <b>"},
    /* What stands around a string of lines is read too, and a path's backslashes stay. */
    {"{\"a\":\"noisy warning 1\",\"b\":\"x\\nnoisy warning 2\",\"c\":\"noisy warning 3\"}",
     "1 x1 {\"a\":\"noisy warning 1\",\"b\":\n1 x1 noisy warning 2\n"
     "1 x1 ,\"c\":\"noisy warning 3\"}"},
    {"{\"a\":\"x\\nnoisy warning C:\\\\new \\xe9 \\u00e9\"}",
     "1 x1 noisy warning C:\\new \\xe9 \u00e9"},
    {"  \"C:\\new\\torch\" noisy warning", "1 x1 \"C:\\new\\torch\" noisy warning"},
    {"  \"\\\\box\\share\\new\" noisy warning", "1 x1 \"\\\\box\\share\\new\" noisy warning"},
    {"noisy warning: File \"a\\new.py\"", "1 x1 noisy warning: File \"a\\new.py\""},
    {"{\"a\":\"cut\\n\nnoisy warning a\\new", "2 x1 noisy warning a\\new"},
    {"{\"a\":\"grep 'x\\nnoisy warning'\\nPASSED noisy warning\"}", "1 x1 noisy warning'"},
    /* Repeats. */
    {"[rank0]: noisy warning at 0x7f0011223344, 09:00:01.5 app[71] pid=71 rank 0\n"
     "[rank1]: noisy warning at 0x7fffaabbccdd, 09:00:02.75 app[702] pid=702 rank 1",
     "1 x2 noisy warning at 0x7f0011223344, 09:00:01.5 app[71] pid=71 rank 0"},
    {"noisy warning 0x78000009\nnoisy warning 0x78000010",
     "1 x1 noisy warning 0x78000009\n2 x1 noisy warning 0x78000010"},
    {"noisy warning 0000:03:00.0\nnoisy warning 0000:04:00.0",
     "1 x1 noisy warning 0000:03:00.0\n2 x1 noisy warning 0000:04:00.0"},
    {"Mar  4 09:26:53 box kernel: [ 1.000001] noisy warning\n"
     "Mar  4 09:26:59 box kernel: message repeated 41 times: [ [ 1.000002] noisy warning]",
     "1 x42 noisy warning"},
    /* A test's verdict excuses its own reason, and nothing else. */
    {"t.py::test_a SKIPPED [0.1s] (noisy warning) [ 50%]", ""},
    {"t.py::test_a PASSED noisy warning", "1 x1 t.py::test_a PASSED noisy warning"},
    /* A search for a message is not the message. */
    {"me@box:~$ sudo dmesg | grep -iE -A 3 'hang|noisy warning' | tail", ""},
    {"grep -v x log | zgrep -e \"a\" -e \"noisy warning\"", ""},
    {"journalctl -k --grep=\"noisy warning\"\nfindstr /c:\"noisy warning\" log", ""},
    {"$ grep \"noisy warning\" log\nnoisy warning", "2 x1 noisy warning"},
    {"grep \"noisy warning\" log: noisy warning", "1 x1 grep \"noisy warning\" log: noisy warning"},
    {"grep shows \"noisy warning\"", "1 x1 grep shows \"noisy warning\""},
    {"noisy warning | grep 'x'", "1 x1 noisy warning | grep 'x'"},
    /* Wrapped lines. */
    {"x\n09:00:00 Abort was called at 9 line in file:\n09:00:00 ./source/gmm.cpp",
     "2 x1 Abort was called at 9 line in file: ./source/gmm.cpp\n?2 x1 Abort was called at 9 line "
     "in file:"},
    {"{\"log\":\"Abort was called at 9 line in file:\\n\"}\n{\"log\":\"./source/gmm.cpp\\n\"}",
     "1 x1 Abort was called at 9 line in file: ./source/gmm.cpp\n"
     "?1 x1 Abort was called at 9 line in file:"},
    {"  \"Abort was called at 9 line in file:\",\n  \"./source/gmm.cpp\"",
     "1 x1 \"Abort was called at 9 line in file: ./source/gmm.cpp\"\n"
     "?1 x1 \"Abort was called at 9 line in file:\","},
    {"[ 1.000000] Your device 56c0 is not properly supported by i915 in this\n            kernel "
     "version.",
     "1 x1 Your device 56c0 is not properly supported by i915 in this kernel version."},
    {"python : The script train.py stopped, since the Required aspect fp64 is not "
     "\r\nsupported\r\nAt line:1",
     "1 x1 python : The script train.py stopped, since the Required aspect fp64 is not supported"},
    {"python : The script called train.py stopped here, since the Required aspect fp64\n is not "
     "supported",
     "1 x1 python : The script called train.py stopped here, since the Required aspect fp64 is not "
     "supported"},
    {"/lib/libsycl.so.8:\n\r 10%|#  | 1/10\r  cannot open shared object",
     "1 x1 /lib/libsycl.so.8: cannot open shared object"},
    {"/lib/libsycl.so.8:\n  cannot open shared object",
     "1 x1 /lib/libsycl.so.8: cannot open shared object"},
    {">>> torch.xpu.is_available()\nFalse", "1 x1 torch.xpu.is_available() False"},
    {"<p>&gt;&gt;&gt; torch.xpu.is_available()</p>\n<p>False</p>",
     "1 x1 torch.xpu.is_available() False"},
    {"$ python -c 'print(torch.xpu.is_available())'\nFalse",
     "1 x1 $ python -c 'print(torch.xpu.is_available())' False"},
    {"ERROR    the script called train.py stopped here: Required aspect   \n"
     "         fp64 is not supported",
     "1 x1 ERROR    the script called train.py stopped here: Required aspect fp64 is not "
     "supported\n"
     "?1 x1 ERROR    the script called train.py stopped here: Required aspect"},
    /* At any other width, a known message across the break is the proof. */
    {"> the script called train.py stopped here: Required aspect\n> fp64 is not supported",
     "1 x1 the script called train.py stopped here: Required aspect fp64 is not supported"},
    {"x\nthe script called train.py stopped here: Required aspect fp64 is no\n"
     "t supported, and this line is just as wide as the terminal pane was\n too\nnoisy warning",
     "2 x1 the script called train.py stopped here: Required aspect fp64 is not supported, and "
     "this line is just as wide as the terminal pane was too\n5 x1 noisy warning"},
    {"a line that is long enough to have been wrapped by a terminal\nnoisy warning",
     "2 x1 noisy warning"},
    {"a last line that is long enough to be held back: noisy warning",
     "1 x1 a last line that is long enough to be held back: noisy warning"},
    {"print(torch.xpu.is_available())\nFalse", ""},
    {"a line that is short of any margin: aspect fp64 \nis not supported", ""},
};

START_TEST(lines_are_read_as_meant)
{
    expect_messages(readings[_i][0], strlen(readings[_i][0]), readings[_i][1]);
}

START_TEST(floods_leave_room_for_the_last_error)
{
    autobuffer text = {0};
    for (int index = 0; index < 3000; index++)
        buffer_printf(&text, "noisy warning\nnoisy warning %d\nValueError: %d\n", index, index);
    buffer_add(&text, MESSAGE);
    autojson *report = log_test_read(text.data, text.length);
    const cJSON *messages = json_get(report, "messages");
    ck_assert_int_eq(cJSON_GetArraySize(messages), 5 + 1 + 10);
    ck_assert_double_eq(json_number(json_find(messages, "text", "noisy warning"), "count", 0),
                        3000);
    ck_assert_double_eq(json_number(json_find(messages, "text", "noisy warning 3"), "omitted", 0),
                        2996);
    ck_assert_double_eq(json_number(json_find(messages, "text", MESSAGE), "line", 0), 9001);
    ck_assert(json_find(messages, "text", "ValueError: 2990") &&
              json_find(messages, "text", "ValueError: 2999"));
}

START_TEST(a_passed_test_excuses_no_more_of_a_long_line)
{
    autobuffer text = {0};
    for (int index = 0; index < 400; index++)
        buffer_add(&text, "PASSED ");
    buffer_add(&text, MESSAGE);
    autofree char *found = messages_of(text.data, text.length);
    ck_assert(text_starts(found, "1 x1 PASSED ") && text_ends(found, MESSAGE));
}

/* The message, with a colour code in it, across each place where a line or the input is cut. */
START_TEST(a_long_line_is_searched_once_throughout)
{
    static const size_t cuts[] = {1500, LINE_PIECE + LINE_CONTEXT, LINE_PIECE + 2 * LINE_CONTEXT,
                                  128 * KIB - LINE_CONTEXT, 128 * KIB};
    for (size_t offset = cuts[_i] - 60; offset < cuts[_i] + 20; offset += 3) {
        autobuffer text = {0};
        buffer_add(&text, "\n");
        while (text.length < offset)
            buffer_add(&text, text.length % 9 ? "x" : " ");
        buffer_add(&text, " aspect fp\033[1;31m64 is not supported ");
        while (text.length < offset + 5000)
            buffer_add(&text, "yy yy ");
        autofree char *found = messages_of(text.data, text.length);
        ck_assert_msg(text_starts(found, "2 x1 xxxxxxxx ") && text_ends(found, " yy") &&
                          strlen(found) < 1000 &&
                          text_has(found, " aspect fp64 is not supported yy"),
                      "at %zu: %s", offset, found);
    }
}

static void utf16_add(struct buffer *buffer, unsigned unit, bool big_endian)
{
    unsigned char bytes[2];
    bytes[big_endian] = (unsigned char)unit;
    bytes[!big_endian] = (unsigned char)(unit >> 8);
    buffer_append(buffer, bytes, sizeof bytes);
}

START_TEST(utf16_survives_long_text_and_broken_pairs)
{
    autobuffer text = {0};
    utf16_add(&text, 0xfeff, _i);
    for (int line = 0; line < 40000; line++)
        for (const unsigned *unit =
                 (const unsigned[]){0x4e2d, 0xd83d, 0xde00, 0x6587, 0x4e0a, '\r', '\n', 0};
             *unit; unit++)
            utf16_add(&text, *unit, _i);
    for (const char *letter = MESSAGE; *letter; letter++) {
        utf16_add(&text, (unsigned char)*letter, _i);
        if (*letter == '6')
            utf16_add(&text, 0xdc00, _i);
    }
    buffer_add(&text, "!");
    expect_messages(text.data, text.length, "40001 x1 " MESSAGE);
}

static size_t below(unsigned *seed, size_t limit)
{
    return (size_t)rand_r(seed) % limit;
}

START_TEST(random_noise_changes_nothing)
{
    static const char *const noise[] = {"\033[0m", "\033[1;38;5;196m", "\033[2K",
                                        "\xfe",    "\u200b",           "\b"};
    static const char clean[] =
        "Kernel: 6.8.0-41-generic\nnoisy warning\nKeyError: 'x'\n\n"
        "[level_zero:gpu:0] Intel(R) Arc(TM) A770 Graphics 1.3 [1.3.29735]\n"
        "### OS\n\nFedora 41\nnoisy warning\n" MESSAGE "\n";
    unsigned seed = (unsigned)_i;
    const char *prefix = prefixes[below(&seed, ARRAY_LENGTH(prefixes))];
    const char *ending = below(&seed, 2) ? "\r\n" : "\n";
    autobuffer text = {0};
    for (const char *at = clean; *at; at++) {
        if (at == clean || at[-1] == '\n')
            buffer_add(&text, prefix);
        if (!below(&seed, 6))
            buffer_add(&text, noise[below(&seed, ARRAY_LENGTH(noise))]);
        buffer_add(&text, *at == '\n'                     ? ending
                          : *at == ' ' && below(&seed, 2) ? "\u00a0"
                                                          : (char[]){*at, 0});
    }
    autojson *expected = log_test_read(BYTES(clean));
    autojson *found = log_test_read(text.data, text.length);
    for (const char *const *part = TEXT_LIST("messages", "facts", "devices"); *part; part++)
        ck_assert_msg(json_first(json_get(expected, *part)) &&
                          cJSON_Compare(json_get(expected, *part), json_get(found, *part), true),
                      "the %s differ with the prefix \"%s\"", *part, prefix);
}

/* As "gh issue view --json body" gives it, with the log across each place where input is cut. */
START_TEST(a_log_in_one_string_reads_as_its_lines)
{
    static const size_t cuts[] = {100, LINE_PIECE + 2 * LINE_CONTEXT, 128 * KIB - LINE_CONTEXT};
    for (size_t offset = cuts[_i] - 90; offset < cuts[_i] + 20; offset += 7) {
        autobuffer text = {0};
        buffer_add(&text, "{\"title\":\"");
        while (text.length < offset)
            buffer_add(&text, "x");
        buffer_add(&text,
                   "\",\"body\":\"OS: Fedora 41\\r\\n$ uname -r\\r\\n6.8.0-41-generic\\r\\n" MESSAGE
                   "\\r\\n" MESSAGE "\"}");
        autojson *report = log_test_read(text.data, text.length);
        ck_assert_pstr_eq(fact_text(report, "os.id"), "fedora");
        ck_assert_pstr_eq(fact_text(report, "kernel.version"), "6.8.0-41-generic");
        expect_messages(text.data, text.length, "1 x2 " MESSAGE);
    }
}

static char *runtime_package_after(const char *record, int lines_between)
{
    autobuffer text = {0};
    buffer_printf(&text, "{\"log\":\"libze-intel-gpu1:%s", record);
    while (lines_between--)
        buffer_add(&text, record);
    buffer_add(&text, "  Installed: 25.18.33578.15\\n\"}");
    autojson *report = log_test_read(text.data, text.length);
    const char *version = fact_text(report, "runtime.version");
    return version ? xstrdup(version) : NULL;
}

START_TEST(lines_in_strings_keep_their_distance)
{
    const char *record = _i ? "\\n" : "\\n\",\"stream\":\"stdout\"}\n{\"log\":\"";
    autofree char *near = runtime_package_after(record, 0);
    autofree char *far = runtime_package_after(record, 1);
    ck_assert_pstr_eq(near, "25.18.33578.15");
    ck_assert_pstr_eq(far, NULL);
}

static const char *const labels[] = {
    "(Worker pid=9) ERROR 03-14 09:26:53 [core.py:708] ",
    "INFO 03-14 09:26:53 engine.py:31] ",
    "2026-03-14 09:26:53,589 - trainer.env - INFO - ",
    "2026-03-14 09:26:53,589 - WARNING - trainer - ",
    "INFO:root:",
    "2026-03-14T09:26:53.589793Z  INFO model_server::worker: ",
    "[2026-03-14 09:26:53.589] [info] ",
    "[ INFO ] ",
    "E   ",
    "\u2502   ",
    "llama-cpp> ",
    "2026-03-14 09:26:53.589 | ERROR    | app.main:<module>:12 - ",
    "09:26:53-589793 INFO     ",
    "E0314 09:26:53.589793  1234 runner.cc:12] ",
    "W0314 09:26:53.589000 1234 Lib\\torch\\run.py:12] ",
    "ollama[812]: ",
    "stderr: ",
    "node07: ",
    "#> ",
    "[rank0]: ",
};

START_TEST(facts_are_read_behind_a_label)
{
    autofree char *text = xasprintf("%1$sOS: Fedora 41\n%1$sWSL version: 2.4.13.0\n", labels[_i]);
    autojson *report = log_test_read(text, strlen(text));
    ck_assert_pstr_eq(fact_text(report, "os.id"), "fedora");
    ck_assert_pstr_eq(fact_text(report, "os.kind"), "wsl2");
}

static void random_word(unsigned *seed, char *word, size_t length)
{
    /* Few letters, so that literals overlap; '@' and '`' differ as the cases of a letter do. */
    for (size_t at = 0; at < length; at++)
        word[at] = "abAB@`"[below(seed, 6)];
    word[length] = '\0';
}

/* Long enough for the set to file its literals anew. */
START_TEST(the_fast_search_agrees_with_a_plain_one)
{
    enum {
        LITERALS = 12,
        LENGTH = 1000,
        ROUNDS = 2400
    };
    unsigned seed = 7;
    char literals[LITERALS][16], text[LENGTH + LINE_PADDING] = "";
    struct literal_set *set = literal_set_new();
    for (size_t id = 0; id < LITERALS; id++) {
        random_word(&seed, literals[id], LITERAL_SHORTEST + id / 2);
        ck_assert_uint_eq(literal_set_add(set, literals[id]), id);
    }
    literal_set_release(set, 0);
    for (int round = 0; round < ROUNDS; round++) {
        size_t length = LENGTH - below(&seed, 16), count, sum = 0, expected_sum = 0;
        random_word(&seed, text, LENGTH);
        const struct literal_hit *hits = literal_set_find(set, text, length, &count);
        if (round % 20)
            continue;
        text[length] = '\0';
        for (size_t index = 0; index < count; index++)
            sum += hits[index].id * hits[index].end;
        for (size_t id = 1; id < LITERALS; id++)
            for (const char *at = text; (at = strcasestr(at, literals[id])); at++, count--)
                expected_sum += id * ((size_t)(at - text) + strlen(literals[id]));
        ck_assert_msg(count == 0 && sum == expected_sum && sum, "round %d", round);
    }
    literal_set_free(set);
}

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, prefixes_are_not_quoted, 0, ARRAY_LENGTH(prefixes));
    tcase_add_loop_test(tests, disguises_change_neither_text_nor_line, 0, ARRAY_LENGTH(disguises));
    tcase_add_loop_test(tests, lines_are_read_as_meant, 0, ARRAY_LENGTH(readings));
    tcase_add_test(tests, a_passed_test_excuses_no_more_of_a_long_line);
    tcase_add_test(tests, floods_leave_room_for_the_last_error);
    tcase_add_loop_test(tests, a_long_line_is_searched_once_throughout, 0, 5);
    tcase_add_loop_test(tests, utf16_survives_long_text_and_broken_pairs, 0, 2);
    tcase_add_loop_test(tests, random_noise_changes_nothing, 0, 60);
    tcase_add_loop_test(tests, a_log_in_one_string_reads_as_its_lines, 0, 3);
    tcase_add_loop_test(tests, lines_in_strings_keep_their_distance, 0, 2);
    tcase_add_loop_test(tests, facts_are_read_behind_a_label, 0, ARRAY_LENGTH(labels));
    tcase_add_test(tests, the_fast_search_agrees_with_a_plain_one);
}
