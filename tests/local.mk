# Unit tests (tests/unit/NAME.check) and end-to-end tests (tests/e2e/NAME.sh) both speak TAP.
check_LIBRARIES = tests/libunit.a
tests_libunit_a_SOURCES = tests/lib/unit.c tests/lib/unit.h
UNIT_LDADD = tests/libunit.a $(LDADD) $(CHECK_LIBS)

include tests/driver/local.mk

check_PROGRAMS += $(UNIT_TESTS)
TESTS = $(UNIT_TESTS) $(E2E_TESTS)
TEST_EXTENSIONS = .check .sh
TAP_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
CHECK_LOG_DRIVER = $(TAP_DRIVER)
SH_LOG_DRIVER = $(TAP_DRIVER)
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export SOURCE_DIR='$(abs_srcdir)' BUILD_DIR='$(abs_builddir)' \
	CC='$(CC)' CLANG='$(CLANG)' LLVM_SPIRV='$(LLVM_SPIRV)' OCLOC='$(OCLOC)' \
	KERNEL_CLANG_FLAGS='$(KERNEL_CLANG_FLAGS)' SANITIZER_FLAGS='$(SANITIZER_FLAGS)';

EXTRA_DIST += $(E2E_TESTS) tests/data tests/fuzz tests/lib/e2e.sh tests/lib/validate.py

# For scripts/fuzz, which configures a build with libFuzzer's instrumentation.
fuzz-%: tests/fuzz/%.c libdoctor.a
	$(AM_V_CCLD)$(COMPILE) -fsanitize=fuzzer $< $(LDADD) $(LIBS) -o $@

include tests/machine/local.mk
