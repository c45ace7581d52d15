# Every kernels/NAME.cl is embedded twice: as NAME.cl with its includes inlined, for OpenCL
# drivers, and as NAME.spv.
kernel_sources = $(wildcard $(srcdir)/kernels/*.cl)
kernel_headers = $(wildcard $(srcdir)/kernels/*.clh)
kernel_texts = $(kernel_sources:$(srcdir)/kernels/%=generated/%)
kernel_spirv = $(kernel_texts:.cl=.spv)

generated/%.cl: kernels/%.cl $(kernel_headers) kernels/inline.awk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(AWK) -v directory=$(srcdir)/kernels -f $(srcdir)/kernels/inline.awk $< >$@.tmp && mv $@.tmp $@

if HAVE_SPIRV_TOOLS
generated/%.spv: generated/%.cl
	$(AM_V_GEN)$(CLANG) -c -target spir64 -cl-std=CL1.2 -O2 -emit-llvm \
		-Xclang -finclude-default-header $(KERNEL_CLANG_FLAGS) $< -o $(@:.spv=.bc) && \
	$(LLVM_SPIRV) $(@:.spv=.bc) -o $@
else
generated/%.spv: kernels/prebuilt/%.spv
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@
endif

EMBEDDED += $(kernel_texts) $(kernel_spirv)
EXTRA_DIST += kernels/inline.awk

# The tarball carries the SPIR-V, so that it builds without clang.
dist-hook: $(kernel_spirv)
	$(MKDIR_P) $(distdir)/kernels/prebuilt
	cp $(kernel_sources) $(kernel_headers) $(distdir)/kernels
	cp $(kernel_spirv) $(distdir)/kernels/prebuilt
