##@ Demo

.PHONY: demo
demo: ## Build and call an example function on a throwaway cluster. DEMO_MODE=sandbox or embedded forces the kind.
	@echo 'Compiling the demo, which takes a few minutes the first time...'
	@$(GO_BUILD) -o bin/ ./test/demo ./test/sandbox
	@exec bin/demo
