libdoctor_a_SOURCES += \
	src/log/boilerplate.c src/log/boilerplate.h \
	src/log/claims.c src/log/claims.h \
	src/log/codes.c src/log/codes.h \
	src/log/cues.c src/log/cues.h \
	src/log/device_lines.c src/log/device_lines.h \
	src/log/escapes.c src/log/escapes.h \
	src/log/expected.c src/log/expected.h \
	src/log/facts.c src/log/facts.h \
	src/log/fields.c src/log/fields.h \
	src/log/hearsay.c src/log/hearsay.h \
	src/log/html.c src/log/html.h \
	src/log/input.c src/log/input.h \
	src/log/lines.c src/log/lines.h \
	src/log/literals.c src/log/literals.h \
	src/log/log.h \
	src/log/mentions.c src/log/mentions.h \
	src/log/messages.c src/log/messages.h \
	src/log/names.c src/log/names.h \
	src/log/passage.h \
	src/log/prefix.c src/log/prefix.h \
	src/log/quoted.c src/log/quoted.h \
	src/log/quoted_forms.c src/log/quoted_forms.h \
	src/log/reader.c \
	src/log/rules.h \
	src/log/rules_devices.c \
	src/log/rules_inventory.c \
	src/log/rules_listings.c \
	src/log/rules_pci.c \
	src/log/rules_software.c \
	src/log/rules_stack.c \
	src/log/rules_summary.c \
	src/log/rules_system.c \
	src/log/seam.c src/log/seam.h \
	src/log/sightings.c src/log/sightings.h \
	src/log/terminal.c src/log/terminal.h \
	src/log/translations.c src/log/translations.h \
	src/log/variants.c src/log/variants.h \
	src/log/wrap.c src/log/wrap.h

log_test_helpers = tests/lib/log.c tests/lib/log.h
UNIT_TESTS += tests/unit/log_text.check tests/unit/log_facts.check tests/unit/log_codes.check
tests_unit_log_text_check_SOURCES = tests/unit/log_text.c $(log_test_helpers)
tests_unit_log_text_check_LDADD = $(UNIT_LDADD)
tests_unit_log_facts_check_SOURCES = tests/unit/log_facts.c $(log_test_helpers)
tests_unit_log_facts_check_LDADD = $(UNIT_LDADD)
tests_unit_log_codes_check_SOURCES = tests/unit/log_codes.c $(log_test_helpers)
tests_unit_log_codes_check_LDADD = $(UNIT_LDADD)
E2E_TESTS += tests/e2e/logs.sh tests/e2e/threads.sh
