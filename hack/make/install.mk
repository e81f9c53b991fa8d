PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DIST := hotpool-$(VERSION)

.PHONY: install uninstall dist
install: $(PROGRAMS) ## Install the programs under PREFIX (/usr/local), staged in DESTDIR
	install -d "$(DESTDIR)$(BINDIR)"
	install -m 755 $^ "$(DESTDIR)$(BINDIR)"

uninstall: ## Remove what `make install` installed
	rm -f $(patsubst $(BUILD)/%,"$(DESTDIR)$(BINDIR)/%",$(PROGRAMS))

dist: ## Pack the committed sources into build/hotpool-VERSION.tar.gz
	@mkdir -p $(BUILD)
	git archive --prefix=$(DIST)/ --output=$(BUILD)/$(DIST).tar.gz HEAD
