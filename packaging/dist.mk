# make install and make dist.

VERSION := $(shell sed -n 's/.*GRIDCI_VERSION "\(.*\)"/\1/p' base/version.h)
SHARE = $(DESTDIR)$(PREFIX)/share

.PHONY: install dist

$(BUILD)/gridci.1: $(BUILD)/gridci
	@$< help manual >$@

$(BUILD)/gridci.schema.json: $(BUILD)/gridci
	@$< help schema >$@

# $(call place,MODE,FILE,PATH)
place = install -d "$$(dirname "$3")" && install -m $1 $2 "$3"

install: all $(BUILD)/gridci.1 $(BUILD)/gridci.schema.json
	@$(call place,755,$(BUILD)/gridci,$(DESTDIR)$(PREFIX)/bin/gridci)
	@$(call place,755,$(BUILD)/gridci-runner,$(DESTDIR)$(PREFIX)/bin/gridci-runner)
	@$(call place,644,runners/suites/kernels/gridci.h,$(DESTDIR)$(PREFIX)/include/gridci.h)
	@$(call place,644,$(BUILD)/gridci.1,$(SHARE)/man/man1/gridci.1)
	@$(call place,644,packaging/gridci.bash,$(SHARE)/bash-completion/completions/gridci)
	@$(call place,644,packaging/gridci.zsh,$(SHARE)/zsh/$(ZSH_FUNCTIONS)/_gridci)
	@$(call place,644,$(BUILD)/gridci.schema.json,$(SHARE)/gridci/gridci.schema.json)
	@for file in $(wildcard packaging/*.service); do \
	    $(call place,644,$$file,$(SHARE)/gridci/$${file##*/}) || exit; done
	@for file in README.md CHANGELOG.md CONTRIBUTING.md LICENSE $$(find docs -type f); do \
	    $(call place,644,$$file,$(SHARE)/doc/gridci/$$file) || exit; done
	@for file in $$(find examples -name .gridci -prune -o -type f -print); do \
	    $(call place,644,$$file,$(SHARE)/gridci/$$file) || exit; done
	@echo "installed gridci $(VERSION) under $(DESTDIR)$(PREFIX)"

# Debian's zsh looks in different places under /usr and under /usr/local.
ZSH_FUNCTIONS = $(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)

dist:
	@scripts/need dist
	@$(SUBMAKE) -s all
	@MAKE='$(MAKE) --no-print-directory' packaging/make-packages $(VERSION) $(BUILD)/dist
