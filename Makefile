GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
FUZZTIME ?= 1m
EVERY ?= 1

.PHONY: build install demo test test-arm64 lint e2e clients corpus stress bench bench-peers bench-features fuzz dist

build: ## Build bin/gateway.
	CGO_ENABLED=0 go build -o bin/gateway ./cmd/gateway

install: ## Install gateway into Go's bin directory.
	CGO_ENABLED=0 go install ./cmd/gateway

demo: ## Show quoted arguments arriving typed.
	go run ./examples/demo

test: ## Run the tests that need only Go. TESTFLAGS=-race adds the race detector.
	go test $(TESTFLAGS) ./...

test-arm64: ## Run those tests for linux/arm64, under Debian's qemu-user.
	GOARCH=arm64 CGO_ENABLED=0 go test -exec "'$(CURDIR)/.ci/exec-arm64'" $(TESTFLAGS) ./...

# The linter's cache holds absolute paths. Shared between checkouts, it replays findings without their nolint lines.
lint:
	go vet -tags e2e,clients,corpus,peers ./...
	GOLANGCI_LINT_CACHE="$(CURDIR)/bin/.lint-cache" go run $(GOLANGCI_LINT) run

e2e: ## Test against real services and the official MCP tools, which .ci/tools installs.
	tools="$$(.ci/tools)" && eval "$$tools" && go test -tags e2e -count 1 -timeout 20m $(TESTFLAGS) ./cmd/gateway/e2e

clients: ## Run Gemini CLI and Codex with a mock model, in a Linux namespace that has only loopback.
	.ci/clients $(TESTFLAGS)

# Without a package argument, go test prints the summary even if the test passes.
corpus: ## Serve and call every spec of the APIs.guru directory, which .ci/tools installs. EVERY=10 only serves every tenth.
	tools="$$(.ci/tools)" && eval "$$tools" && \
		$(if $(filter 1,$(EVERY)),go test -tags corpus -count 1 -timeout 60m -run Corpus ./... &&) \
		go test -C cmd/gateway/e2e -tags e2e,corpus -timeout 60m -run TestCorpusIsServed -corpus-stride $(EVERY) $(TESTFLAGS)

stress: ## The long form of a test that `make test` runs short.
	go test -count 1 -timeout 30m -v -run TestStress ./gateway -stress-calls 200000

bench:
	go test -run '^$$' -bench . -benchmem ./...

bench-peers: ## Compare CPU, latency, startup and memory with other servers, on Linux. PEERS='NAME=COMMAND;...' adds more.
	tools="$$(.ci/tools peers)" && eval "$$tools" && \
		go test -C cmd/gateway/e2e -tags e2e,peers -timeout 60m -run TestPeers -peers "$$PEERS" $(TESTFLAGS)

bench-features: ## Measure the CPU time of each feature through each interface, on Linux. TESTFLAGS='-run Features/Script' selects rows.
	go test -C cmd/gateway/e2e -tags e2e,peers -run TestFeatures -phase-duration 300ms $(TESTFLAGS)

fuzz: ## Run each fuzz target for FUZZTIME.
	for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1x $$package || exit; \
		done; \
	done

dist: ## Build release archives and checksums into dist/, with GoReleaser.
	if ! command -v goreleaser >/dev/null; then tools="$$(.ci/tools)" && eval "$$tools"; fi && goreleaser release --snapshot --clean
