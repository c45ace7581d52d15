# The directories are prerequisites too, so that removing a file rebuilds the bundle.
database_files = $(wildcard $(addprefix $(srcdir)/known-issues/,VERSION */ */*.json))

known-issues.json: build-aux/bundle $(database_files)
	$(AM_V_GEN)$(SHELL) $< $(srcdir)/known-issues >$@.tmp && mv $@.tmp $@

EMBEDDED += known-issues.json
CLEANFILES += known-issues.json
EXTRA_DIST += known-issues/VERSION known-issues/facts known-issues/issues known-issues/tables
E2E_TESTS += tests/e2e/environments.sh tests/e2e/ranking.sh
