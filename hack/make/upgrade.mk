# The release to upgrade from. It is built from git's history, so a shallow clone will not do.
RELEASED_COMMIT := 18e191b08aba52bf2912671b4406b8a0a6731963
RELEASED := $(BUILD)/released/$(RELEASED_COMMIT)

$(RELEASED)/built:
	rm -rf $(@D)
	mkdir -p $(@D)
	git archive --output=$(@D).tar $(RELEASED_COMMIT)
	tar --extract --file=$(@D).tar --directory=$(@D)
	rm $(@D).tar
	+$(MAKE) --silent --directory=$(@D) BUILD=build SANITIZE= WERROR= \
		build/hotpool-controller build/hotpool-shim build/hotpool-example-worker
	touch $@

.PHONY: test-upgrade
test-upgrade: ## Have today's CRDs and servers take over from the last release's
	@hack/setup.sh test cluster
	+@$(SUBMAKE) all $(NODE) $(BUILD)/test-upgrade $(RELEASED)/built
	RELEASED="$(abspath $(RELEASED))" $(ON_CLUSTER) --crds $(RELEASED)/crds \
		--programs $(RELEASED)/build $(BUILD)/test-upgrade $(CRITERION)
