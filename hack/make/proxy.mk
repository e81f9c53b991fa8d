# The fault proxy, which tests put between a server and the API.

PROXY := $(BUILD)/hotpool-proxy

$(PROXY): $(call objects,test/proxy) $(LIBRARY)
	$(LINK)

$(BUILD)/test-integration $(BUILD)/test-slow: | $(PROXY)
