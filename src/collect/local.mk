libdoctor_a_SOURCES += \
	src/collect/assignment.c \
	src/collect/bounded.c src/collect/bounded.h \
	src/collect/collect.c src/collect/collect.h \
	src/collect/drm.c \
	src/collect/environment.c \
	src/collect/holders.c src/collect/holders.h \
	src/collect/icd.c src/collect/icd.h \
	src/collect/kernel.c \
	src/collect/kernel_log.c src/collect/kernel_log.h \
	src/collect/libraries.c \
	src/collect/linker.c src/collect/linker.h \
	src/collect/linker_cache.c src/collect/linker_cache.h \
	src/collect/oneapi.c src/collect/oneapi.h \
	src/collect/os.c \
	src/collect/packages.c src/collect/packages.h \
	src/collect/path.c src/collect/path.h \
	src/collect/pci.c \
	src/collect/python.c src/collect/python.h \
	src/collect/python_libraries.c \
	src/collect/python_packages.c \
	src/collect/requirement.c src/collect/requirement.h \
	src/collect/selector.c src/collect/selector.h \
	src/collect/shared_object.c src/collect/shared_object.h \
	src/collect/sources.h

UNIT_TESTS += tests/unit/collect.check
tests_unit_collect_check_SOURCES = tests/unit/collect.c
tests_unit_collect_check_LDADD = $(UNIT_LDADD)
E2E_TESTS += tests/e2e/facts-machine.sh tests/e2e/facts-libraries.sh tests/e2e/facts-python.sh
EXTRA_DIST += tests/lib/facts.sh tests/optional/setvars-clash.sh
