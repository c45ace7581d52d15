#include <CL/cl_ext.h>
#include <level_zero/ze_api.h>
#include <signal.h>

#include "log/codes.h"
#include "log/log.h"
#include "log/translations.h"
#include "tests/lib/log.h"
#include "tests/lib/unit.h"
#include "util/text.h"

#include <string.h>

#define NAMED(family, code) \
    {                       \
        family, code, #code \
    }

static const struct {
    const char *family;
    long value;
    const char *name;
} header_codes[] = {
    NAMED("level-zero", ZE_RESULT_ERROR_DEVICE_LOST),
    NAMED("level-zero", ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY),
    NAMED("level-zero", ZE_RESULT_ERROR_MODULE_BUILD_FAILURE),
    NAMED("level-zero", ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS),
    NAMED("level-zero", ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE),
    NAMED("level-zero", ZE_RESULT_ERROR_UNINITIALIZED),
    NAMED("level-zero", ZE_RESULT_ERROR_INVALID_NATIVE_BINARY),
    NAMED("level-zero", ZE_RESULT_ERROR_UNKNOWN),
    NAMED("opencl", CL_OUT_OF_RESOURCES),
    NAMED("opencl", CL_DEVICE_NOT_FOUND),
    NAMED("opencl", CL_DEVICE_NOT_AVAILABLE),
    NAMED("opencl", CL_COMPILER_NOT_AVAILABLE),
    NAMED("opencl", CL_BUILD_PROGRAM_FAILURE),
    NAMED("opencl", CL_INVALID_BUFFER_SIZE),
    NAMED("opencl", CL_PLATFORM_NOT_FOUND_KHR),
    NAMED("signal", SIGABRT),
    NAMED("signal", SIGSEGV),
};

START_TEST(the_table_agrees_with_the_headers)
{
    autodatabase *database = log_test_database();
    const char *name = NULL;
    json_each(code, json_get(database_table(database, "error-codes"), header_codes[_i].family))
        if (strtol(code->string, NULL, 0) == header_codes[_i].value)
            name = code->valuestring;
    ck_assert_msg(text_starts(name, header_codes[_i].name), "%s is %s", header_codes[_i].name,
                  name);
}

static const char *const decodings[][2] = {
    {"Error [ZE]: 0x78000011", "0x78000011 is ZE_RESULT_ERROR_INVALID_KERNEL_NAME"},
    {"result=0X7800000F.", "0X7800000F is ZE_RESULT_ERROR_INVALID_NATIVE_BINARY"},
    {"zeInit returned 2013265921", "2013265921 is ZE_RESULT_ERROR_UNINITIALIZED"},
    {"result 1879048193", "1879048193 is ZE_RESULT_ERROR_DEVICE_LOST"},
    {"zeInit: 78000001", "78000001 is ZE_RESULT_ERROR_UNINITIALIZED"},
    {"Level-Zero error:700200001879179264", "1879179264 is ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE"},
    {"Level-Zero error:7800000f2013265935", "2013265935 is ZE_RESULT_ERROR_INVALID_NATIVE_BINARY"},
    {"L0 gave 2147483646", "2147483646 is ZE_RESULT_ERROR_UNKNOWN"},
    {"UR backend returns:20", "20 is UR_RESULT_ERROR_DEVICE_LOST"},
    {"level_zero backend failed with error: 39", "39 is UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY"},
    {"Native API returns: -997 (The command failed)", "-997 is PI_ERROR_COMMAND_EXECUTION_FAILURE"},
    {"clGetPlatformIDs(-1001)", "-1001 is CL_PLATFORM_NOT_FOUND_KHR"},
    {"[GPU] clFinish, error code: -5", "-5 is CL_OUT_OF_RESOURCES"},
    {"OpenCL error -61 in alloc", "-61 is CL_INVALID_BUFFER_SIZE"},
    {"clCreateBuffer failed: INVALID_BUFFER_SIZE", "INVALID_BUFFER_SIZE is CL_INVALID_BUFFER_SIZE"},
    {"exit status 3221225477", "3221225477 is STATUS_ACCESS_VIOLATION"},
    {"exit code -1073741819 (0xC0000005)", "-1073741819 is STATUS_ACCESS_VIOLATION"},
    {"exit status 0xc0000135", "0xc0000135 is STATUS_DLL_NOT_FOUND"},
    {"[WinError 126]", "126 is ERROR_MOD_NOT_FOUND"},
    {"Process completed with exit code 139.", "139 is SIGSEGV (Segmentation fault)"},
    {"exitcode  : -6 (pid: 7)", "-6 is SIGABRT (Aborted)"},
    {"killed by signal 9", "9 is SIGKILL (Killed)"},
    {"a.so: 无法打开共享对象文件: 没有那个文件或目录",
     "in English: a.so: cannot open shared object file: No such file or directory"},
    {"Speicherzugriffsfehler, exit code 139",
     "139 is SIGSEGV (Segmentation fault); in English: Segmentation fault, exit code 139"},
    /* Nothing to add, or no telling whose number it is. */
    {"0x70000001 (ZE_RESULT_ERROR_DEVICE_LOST)", NULL},
    {"Native API returns: 20 (UR_RESULT_ERROR_OUT_OF_HOST_MEMORY)", NULL},
    {"at 0x7000000100 and 0x70000fff", NULL},
    {"read 78000001 bytes, 2147483646 left, loss 0.1879048193", NULL},
    {"probe failed with error -5", NULL},
    {"openat(AT_FDCWD, \"/etc/OpenCL/layers\", O_RDONLY) = -1 ENOENT (No such file)", NULL},
    {"intel-opencl-icd (22.43-1) exit code 11", NULL},
    {"exit code 1390", NULL},
    {"clFinish failed: CL_OUT_OF_RESOURCES, clFlush failed: OUT_OF_LUCK", NULL},
};

START_TEST(codes_are_named_where_the_context_says_whose)
{
    autodatabase *database = log_test_database();
    const char *text = decodings[_i][0];
    struct code_decoder *decoder = code_decoder_new(database);
    autofree char *decoded = code_decoder_describe(decoder, text);
    code_decoder_free(decoder);
    ck_assert_pstr_eq(decoded, decodings[_i][1]);
    /* The reader decodes only lines that hold one of its cues. */
    autojson *report = log_test_read(text, strlen(text));
    ck_assert_pstr_eq(json_text(json_first(json_get(report, "messages")), "decoded"),
                      decodings[_i][1]);
}

static void expect_translated(const char *phrase, void *context)
{
    autojson *report = log_test_read(phrase, strlen(phrase));
    const char *decoded = json_text(json_first(json_get(report, "messages")), "decoded");
    ck_assert_msg(text_starts(decoded, "in English: "), "%s is not read", phrase);
    ++*(int *)context;
}

/* The reader makes quotes and spaces plain, so a phrase with typographic ones would never be met.
 */
START_TEST(every_translation_survives_reading)
{
    autodatabase *database = log_test_database();
    int phrases = 0;
    translations_each_phrase(database, expect_translated, &phrases);
    ck_assert_int_gt(phrases, 0);
}

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_table_agrees_with_the_headers, 0, ARRAY_LENGTH(header_codes));
    tcase_add_loop_test(tests, codes_are_named_where_the_context_says_whose, 0,
                        ARRAY_LENGTH(decodings));
    tcase_add_test(tests, every_translation_survives_reading);
}
