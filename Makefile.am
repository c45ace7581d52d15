# One non-recursive build; each directory lists its own files in local.mk.
AM_CPPFLAGS = -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=300 -DPCRE2_CODE_UNIT_WIDTH=8 \
	-I$(srcdir)/src -I$(srcdir) $(DEPS_CFLAGS) $(CURL_CFLAGS) $(CHECK_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 $(SANITIZER_FLAGS)
ARFLAGS = cr
LDADD = libdoctor.a $(DEPS_LIBS)

bin_PROGRAMS = xpu-doctor
xpu_doctor_SOURCES = src/cli/main.c

noinst_LIBRARIES = libdoctor.a
libdoctor_a_SOURCES =
nodist_libdoctor_a_SOURCES = generated/embedded.c

# Files compiled into the program; embedded_find() knows each by its base name.
EMBEDDED =
EXTRA_DIST = COPYING .clang-format build-aux/embed build-aux/bundle docs schemas scripts
CLEANFILES =
check_PROGRAMS =
dist_man_MANS =
UNIT_TESTS =
E2E_TESTS =

include src/util/local.mk
include src/cli/local.mk
include src/collect/local.mk
include src/compute/local.mk
include src/image/local.mk
include src/issues/local.mk
include src/log/local.mk
include src/report/local.mk
include src/worker/local.mk
include probes/local.mk
include probes/bench/local.mk
include kernels/local.mk
include known-issues/local.mk
include tests/local.mk

generated/embedded.c: build-aux/embed $(EMBEDDED)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SHELL) $^ >$@.tmp && mv $@.tmp $@

clean-local:
	rm -rf generated
