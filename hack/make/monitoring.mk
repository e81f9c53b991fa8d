$(BUILD)/test-monitoring: LDLIBS += -lcriterion -pthread
$(BUILD)/test-monitoring: $(call objects,test/monitoring) $(BUILD)/libsupport.a $(LIBRARY)
	$(LINK)

.PHONY: test-monitoring
test-monitoring: ## Check the metrics, alerts and dashboard with a real Prometheus
	@hack/setup.sh test cluster apt:prometheus
	+@$(SUBMAKE) all $(NODE) $(BUILD)/$@
	$(ON_CLUSTER) $(BUILD)/$@ $(CRITERION)
