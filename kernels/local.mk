# Every kernels/NAME.cl is embedded twice: as NAME.cl with its includes inlined, for OpenCL
# drivers, and as NAME.spv.
kernel_sources = $(wildcard $(srcdir)/kernels/*.cl)
kernel_headers = $(wildcard $(srcdir)/kernels/*.clh)
kernel_texts = $(kernel_sources:$(srcdir)/kernels/%=generated/%)
kernel_spirv = $(kernel_texts:.cl=.spv)

generated/%.cl: kernels/%.cl $(kernel_headers) kernels/inline.awk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(AWK) -v directory=$(srcdir)/kernels -f $(srcdir)/kernels/inline.awk $< >$@.tmp && mv $@.tmp $@

# The vectorisers make intrinsics that llvm-spirv refuses.
if HAVE_SPIRV_TOOLS
generated/%.spv: generated/%.cl
	$(AM_V_GEN)$(CLANG) -c -target spir64 -cl-std=CL1.2 -O2 -fno-vectorize -fno-slp-vectorize \
		-emit-llvm -Xclang -finclude-default-header $(KERNEL_CLANG_FLAGS) $< -o $(@:.spv=.bc) && \
	$(LLVM_SPIRV) $(@:.spv=.bc) -o $@
else
generated/%.spv: kernels/prebuilt/%.spv
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@
endif

# The aot probe's own binary: zebin, since new drivers refuse the older format, for every GPU from
# Tiger Lake on that this ocloc knows. Without ocloc it is the tarball's copy, or else empty. So it
# is when ocloc fails: this program is often built on a machine whose GPU stack is broken.
kernel_native = generated/aot.bin
prebuilt_native = $(wildcard $(srcdir)/kernels/prebuilt/aot.bin)

$(kernel_native): generated/jit.spv $(prebuilt_native)
	$(AM_V_GEN)cat /dev/null $(prebuilt_native) >$@.tmp
if HAVE_OCLOC
	$(AM_V_at)$(OCLOC) compile -spirv_input -file $< -device tgllp: --format zebin \
		-out_dir $(@D) -output aot.ar -output_no_suffix >$(@D)/ocloc.log 2>&1 && \
	mv $(@D)/aot.ar $@.tmp || \
	echo 'warning: going on without ocloc, which failed; see $(@D)/ocloc.log' >&2
endif
	$(AM_V_at)mv $@.tmp $@

EMBEDDED += $(kernel_texts) $(kernel_spirv) $(kernel_native)
EXTRA_DIST += kernels/inline.awk

# The tarball carries what clang and ocloc make, so that it builds without them.
dist-hook: $(kernel_spirv) $(kernel_native)
	$(MKDIR_P) $(distdir)/kernels/prebuilt
	cp $(kernel_sources) $(kernel_headers) $(distdir)/kernels
	cp $^ $(distdir)/kernels/prebuilt
