libdoctor_a_SOURCES += \
	probes/bench/bench.c probes/bench/bench.h \
	probes/bench/ceilings.c probes/bench/ceilings.h \
	probes/bench/check.c \
	probes/bench/job.c \
	probes/bench/matmul.c probes/bench/matmul.h \
	probes/bench/model.c probes/bench/model.h \
	probes/bench/reference.c probes/bench/reference.h \
	probes/bench/rig.c probes/bench/rig.h \
	probes/bench/throttle.c probes/bench/throttle.h \
	probes/bench/trainer.c probes/bench/trainer.h

check_PROGRAMS += benchmarks/matmul_clblast tests/bench/variants
EXTRA_DIST += benchmarks/training_torch.py

UNIT_TESTS += tests/unit/bench.check
tests_unit_bench_check_SOURCES = tests/unit/bench.c
tests_unit_bench_check_LDADD = $(UNIT_LDADD)
E2E_TESTS += tests/e2e/bench.sh tests/e2e/bench_kernels.sh
