# SEED picks the run. SOAK_FLAGS goes to the driver; `build/hotpool-soak --help` lists its flags.

SEED ?= 1
SOAK_PROGRAMS = all $(NODE) $(PROXY) $(BUILD)/hotpool-soak $(BUILD)/hotpool-soak-check
# $(call soak,FOLDER): the command of one run. GOGC trades the API server's memory for its time.
soak = GOGC=400 $(ON_CLUSTER) test/soak/run.sh $(BUILD)/soak/$(1) --seed $(SEED)

$(BUILD)/hotpool-soak: $(call objects,test/soak/drive) $(LIBRARY)
	$(LINK)

$(BUILD)/hotpool-soak-check: $(call objects,test/soak/check controller/base)
	$(LINK)

.PHONY: soak soak-long soak-mutants soak-programs
soak-programs:
	@hack/setup.sh build cluster
	+@$(SUBMAKE) $(SOAK_PROGRAMS)

soak: soak-programs ## Check the promises under 45 s of faults (SEED=n picks another run)
	$(call soak,short) $(SOAK_FLAGS)

soak-long: soak-programs ## The same for 100,000 sessions and 200 faults, or at most an hour
	$(call soak,long) --sessions 100000 --faults 200 --pace 5s --duration 1h $(SOAK_FLAGS)

# A mutant is a server with one source edited by test/soak/mutants/NAME.sed. Its object comes before
# the library, and so takes the original's place.
MUTANTS := $(BUILD)/mutants

$(MUTANTS)/no-precondition.c: controller/model/transition.c
$(MUTANTS)/no-fence.c: controller/reconcile/spawn.c
$(MUTANTS)/%.c: test/soak/mutants/%.sed
	@mkdir -p $(@D)
	sed -f $< $(filter %.c,$^) >$@
	@! cmp -s $@ $(filter %.c,$^) || { echo "$< no longer changes anything" >&2; exit 1; }

$(MUTANTS)/no-precondition: $(call objects,cmd/hotpool-shim)
$(MUTANTS)/no-fence: $(call objects,cmd/hotpool-controller)
$(MUTANTS)/no-precondition $(MUTANTS)/no-fence: %: $(BUILD)/obj/%.o $(LIBRARY)
	$(LINK)

soak-mutants: soak-programs ## Show that the soak catches a claim without its precondition, and a cap without its fence
	+@$(SUBMAKE) $(MUTANTS)/no-precondition $(MUTANTS)/no-fence
	! $(call soak,no-precondition) --shim $(MUTANTS)/no-precondition --only lag-shim \
		--duration 15s --settling 30s
	grep '^BROKEN *promise 1' $(BUILD)/soak/no-precondition/report
	! $(call soak,no-fence) --controller $(MUTANTS)/no-fence --only late-creates --duration 65s
	grep '^BROKEN *promise 3' $(BUILD)/soak/no-fence/report
