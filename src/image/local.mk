libdoctor_a_SOURCES += \
	src/cli/inspect.c \
	src/image/choice.c src/image/choice.h \
	src/image/describe.c \
	src/image/descriptor.c src/image/descriptor.h \
	src/image/host.c \
	src/image/inspect.c src/image/inspect.h \
	src/image/library.c src/image/library.h \
	src/image/load.c src/image/load.h src/image/load_job.c \
	src/image/memory.c src/image/memory.h \
	src/image/native.c \
	src/image/program.c src/image/program.h \
	src/image/reader.c src/image/reader.h \
	src/image/sections.c src/image/sections.h \
	src/image/span.h \
	src/image/spirv.c \
	src/image/stream.c src/image/stream.h \
	src/image/survey.c src/image/survey.h \
	src/image/target.c src/image/target.h \
	src/report/binaries.c src/report/binaries.h \
	probes/torch.c

EMBEDDED += probes/torch.py
EXTRA_DIST += probes/torch.py

E2E_TESTS += tests/e2e/inspect.sh tests/e2e/inspect-load.sh tests/e2e/torch.sh
EXTRA_DIST += tests/lib/images.sh tests/lib/offload.py tests/lib/fake_torch.py tests/optional/torch.sh
