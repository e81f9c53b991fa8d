# FILES='a.c b.h' narrows `make format` and `make tidy`.

C_FILES = $(shell find cmd controller hack test -name '*.[ch]' 2>/dev/null)
SHELL_FILES = $(shell find hack test -name '*.sh' -o -name '*.bash' -o -name '*.bats' 2>/dev/null) .ci/run
FILES ?= $(C_FILES)
TIDY_STAMPS = $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(FILES)))

.PHONY: lint format tidy tidy-files
lint: ## Check all code with clang-format, shellcheck and clang-tidy
	@hack/setup.sh apt:clang-format apt:shellcheck
	@clang-format --dry-run --Werror $(C_FILES)
	shellcheck --external-sources $(SHELL_FILES)
	+@$(SUBMAKE) tidy

format: ## Format the C code
	@hack/setup.sh apt:clang-format
	@clang-format -i $(FILES)

tidy: ## Run clang-tidy on what changed since it last passed
	@hack/setup.sh test apt:clang-tidy
	+@$(SUBMAKE) --keep-going --output-sync tidy-files

tidy-files: $(TIDY_STAMPS)
	@:

$(BUILD)/tidy/%.ok: %.c $(wildcard .clang-tidy test/.clang-tidy)
	@echo clang-tidy $<
	@mkdir -p $(@D)
	@$(CC) $(SOURCE_FLAGS) -Itest -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	@clang-tidy --quiet $< -- $(SOURCE_FLAGS) -Itest -fno-caret-diagnostics
	@touch $@

-include $(shell find $(BUILD)/tidy -name '*.d' 2>/dev/null)
