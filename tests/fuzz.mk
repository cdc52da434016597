# make fuzz. Builds each tests/fuzz/NAME.c with libFuzzer and the sanitizers, and runs it for
# FUZZ_SECONDS from the inputs in tests/fuzz/NAME/. What it finds is left under build/fuzz/.
#
#     make fuzz FUZZERS='document expression' FUZZ_SECONDS=120

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 20
FUZZERS ?= $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

.PHONY: fuzz

fuzz:
	@scripts/need fuzz
	@$(SUBMAKE) -s BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CFLAGS='$(FUZZ_FLAGS)' \
	    $(FUZZERS:%=fuzz-%)

fuzz-%: $(BUILD)/fuzzers/%
	@mkdir -p $(BUILD)/corpus/$*
	@$< -max_total_time=$(FUZZ_SECONDS) -timeout=20 -artifact_prefix=$<- $(BUILD)/corpus/$* \
	    $(wildcard tests/fuzz/$*/) >$<.log 2>&1 || { tail -n 60 $<.log; exit 1; }
	@echo "fuzz $*: $$(tail -n 1 $<.log)"

$(BUILD)/fuzzers/%: $(BUILD)/objects/tests/fuzz/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(call SAY,link,$@) $(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)
