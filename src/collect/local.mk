libdoctor_a_SOURCES += \
	src/collect/assignment.c \
	src/collect/bounded.c src/collect/bounded.h \
	src/collect/collect.c src/collect/collect.h \
	src/collect/drm.c \
	src/collect/environment.c \
	src/collect/holders.c src/collect/holders.h \
	src/collect/kernel.c \
	src/collect/kernel_log.c src/collect/kernel_log.h \
	src/collect/os.c \
	src/collect/path.c src/collect/path.h \
	src/collect/pci.c \
	src/collect/sources.h
