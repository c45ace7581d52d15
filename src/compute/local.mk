libdoctor_a_SOURCES += src/compute/compute.c src/compute/compute.h
libdoctor_a_SOURCES += src/compute/opencl.c src/compute/opencl.h src/compute/opencl_api.c \
	src/compute/opencl_list.c src/compute/opencl_memory.c
libdoctor_a_SOURCES += src/compute/compat.h src/compute/level_zero.c src/compute/level_zero.h \
	src/compute/level_zero_enumerate.c src/compute/level_zero_queue.c \
	src/compute/level_zero_loader.c src/compute/level_zero_loader.h
