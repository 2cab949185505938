# Apart from `make check`, since it downloads a kernel and needs QEMU.
# One guest runs these in turn. umad comes last, because it unloads ib_umad.
KERNEL_SUITES = smp managed model umad
KERNEL_CACHE = tests/kernel/cache
KERNEL_PACKAGES = qemu-system-x86 iproute2 xz-utils libelf1 ibsim-utils opensm infiniband-diags ibutils

EXTRA_DIST += tests/kernel/adapters.tcl tests/kernel/common.tcl tests/kernel/fetch \
	tests/kernel/guest tests/kernel/init tests/kernel/responder.tcl \
	tests/kernel/managed.test tests/kernel/model.test tests/kernel/smp.test tests/kernel/umad.test \
	tests/kernel/module/.clang-tidy tests/kernel/module/Kbuild tests/kernel/module/adapter.h \
	tests/kernel/module/device.c tests/kernel/module/port.c tests/kernel/module/queues.c

check_LTLIBRARIES += tests/kernel/libalarm.la
tests_kernel_libalarm_la_LDFLAGS = -module -avoid-version -shared -rpath /nowhere
tests_kernel_libalarm_la_SOURCES = tests/kernel/alarm.c

check_PROGRAMS += tests/kernel/qp0-ibsim
tests_kernel_qp0_ibsim_SOURCES = tests/kernel/bridge/ibsim.c tests/kernel/bridge/firmware.c \
	tests/kernel/bridge/firmware.h tests/kernel/module/qp0.h

check_PROGRAMS += tests/kernel/qp0-model
tests_kernel_qp0_model_SOURCES = tests/kernel/bridge/model.c tests/kernel/bridge/firmware.c
tests_kernel_qp0_model_LDADD = libcore.la

.PHONY: check-kernel tidy-module
check-kernel: all tests/kernel/libalarm.la tests/kernel/qp0-ibsim$(EXEEXT) tests/kernel/qp0-model$(EXEEXT)
	$(srcdir)/quickstart packages $(KERNEL_PACKAGES)
	$(srcdir)/tests/kernel/guest '$(KERNEL_CACHE)' sh -c 'failed=0; for suite; do \
		tests/run $(srcdir)/tests/kernel/$$suite.test $(KERNEL_TEST_FLAGS) || failed=1; done; \
		exit $$failed' sh $(KERNEL_SUITES)

# The module compiles only against the kernel's headers, so `make tidy` leaves it to this.
tidy-module:
	kernel=$$($(srcdir)/tests/kernel/fetch '$(KERNEL_CACHE)') && \
	printf '%s\n' $(srcdir)/tests/kernel/module/*.c | xargs -P "$$(nproc)" -I FILE \
		clang-tidy --quiet FILE -- --target=x86_64-linux-gnu -std=gnu11 \
		-nostdinc -D__KERNEL__ -DMODULE -DCC_USING_FENTRY -DKBUILD_MODNAME='"qp0"' \
		-include linux/kconfig.h -include linux/compiler_types.h \
		$$(for part in arch/x86/include include arch/x86/include/uapi include/uapi; do \
			echo -isystem $$kernel/common-headers/$$part; done; \
		for part in arch/x86/include/generated include arch/x86/include/generated/uapi \
			include/generated/uapi; do echo -isystem $$kernel/headers/$$part; done)

distclean-local:
	rm -rf tests/kernel/cache
