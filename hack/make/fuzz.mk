# FUZZERS='duration token' picks targets. What they learn stays in $(FUZZ)/corpus, and an input that
# fails is saved in $(FUZZ); give it to the target as an argument to see it fail again.

FUZZ := $(BUILD)/fuzz
FUZZERS ?= $(basename $(notdir $(wildcard test/fuzz/*.c)))
FUZZ_SECONDS ?= 120

$(BUILD)/fuzz-%: $(BUILD)/obj/test/fuzz/%.o $(LIBRARY)
	$(LINK) -fsanitize=fuzzer

.PHONY: fuzz fuzz-seeds
fuzz-seeds: ## Build the fuzzers, and try each on its seeds
	@hack/setup.sh build apt:clang apt:libclang-rt-dev
	+@$(SUBMAKE) BUILD=$(FUZZ) CC=clang SANITIZE=1 WARNINGS= \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link' \
		$(FUZZERS:%=$(FUZZ)/fuzz-%)
	for name in $(FUZZERS); do $(FUZZ)/fuzz-$$name -runs=0 -verbosity=0 \
		-artifact_prefix=$(FUZZ)/$$name- test/fuzz/seeds/$$name || exit; done

fuzz: fuzz-seeds ## Fuzz each parser for FUZZ_SECONDS (120), under ASan and UBSan
	@mkdir -p $(FUZZERS:%=$(FUZZ)/corpus/%)
	for name in $(FUZZERS); do $(FUZZ)/fuzz-$$name -max_total_time=$(FUZZ_SECONDS) -timeout=30 \
		-verbosity=0 -print_final_stats=1 -artifact_prefix=$(FUZZ)/$$name- \
		$(FUZZ)/corpus/$$name test/fuzz/seeds/$$name || exit; done
