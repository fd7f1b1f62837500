##@ Fuzz

FUZZTIME ?= 10s
# A regular expression that picks targets by name.
FUZZ ?= .

.PHONY: fuzz
fuzz: ## Run each Fuzz target for FUZZTIME. FUZZ=Unpack picks some.
	@targets=$$(grep -rEo --include '*_test.go' '^func Fuzz[A-Za-z0-9_]*' . | sed 's/:func /:/' | sort | grep -E ':.*($(FUZZ))') || \
		{ echo 'No Fuzz target matches $(FUZZ)' >&2; exit 1; }; \
	for target in $$targets; do \
		echo "== $$target"; \
		go test "$$(dirname "$${target%:*}")" -run '^$$' -fuzz "^$${target##*:}\$$" -fuzztime '$(FUZZTIME)' -fuzzminimizetime 5s; \
	done
