# Shared objects that stand in for third-party code, so they are built without sanitizers.
# Their entry points have the signatures that an API dictates, hence the unused parameters.
test_library_cflags = $(filter-out -f%,$(AM_CFLAGS)) -Wno-unused-parameter -fPIC

check_PROGRAMS += tests/driver/driver.so tests/driver/hide.so

tests_driver_driver_so_SOURCES = tests/driver/driver.h tests/driver/commands.c \
	tests/driver/devices.c tests/driver/faults.c tests/driver/memory.c tests/driver/modules.c \
	tests/driver/opencl_layer.c tests/driver/pocl.c tests/driver/settings.c tests/driver/spirv.c \
	tests/driver/tables.c \
	src/util/buffer.c src/util/error.c src/util/file.c src/util/mem.c src/util/text.c
tests_driver_driver_so_CPPFLAGS = $(AM_CPPFLAGS) \
	-DTRANSLATE='"$(abs_srcdir)/tests/driver/translate", "$(LLVM_SPIRV)", "$(CLANG) $(KERNEL_CLANG_FLAGS)"'
tests_driver_driver_so_CFLAGS = $(test_library_cflags) -fvisibility=hidden
tests_driver_driver_so_LDFLAGS = -shared -Wl,-Bsymbolic,-z,defs,-z,nodelete
tests_driver_driver_so_LDADD =

tests_driver_hide_so_SOURCES = tests/driver/hide.c
tests_driver_hide_so_CFLAGS = $(test_library_cflags)
tests_driver_hide_so_LDFLAGS = -shared
tests_driver_hide_so_LDADD =

E2E_TESTS += tests/e2e/level_zero.sh tests/e2e/real_driver.sh tests/e2e/sweep.sh
EXTRA_DIST += tests/lib/drivers.sh tests/lib/leaks.supp tests/lib/sweep.sh \
	tests/optional/new_driver.sh tests/optional/new_loader.sh tests/optional/sweep.sh \
	tests/driver/subgroups.cl tests/driver/translate

clean-local: clean-test-driver-cache
clean-test-driver-cache:
	rm -rf tests/driver/cache
.PHONY: clean-test-driver-cache

if HAVE_SPIRV_TOOLS
UNIT_TESTS += tests/unit/level_zero.check
endif
tests_unit_level_zero_check_SOURCES = tests/unit/level_zero.c
tests_unit_level_zero_check_LDADD = $(UNIT_LDADD)
