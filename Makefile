# `make demo` shows what Gatehouse does, and `make test` checks all of it.

VERSION ?= $(shell test -e .git && git describe --tags --always --dirty 2>/dev/null)
LDFLAGS := -s -w $(if $(VERSION),-X gatehouse/internal/version.Version=$(VERSION))
EXE     := $(shell go env GOEXE 2>/dev/null)

LINT_VERSION := 2.12.2
ACTIONLINT_VERSION := 1.7.12
VULNCHECK_VERSION := 1.10.0

# macOS and Windows always have a display, unless one is logged in from afar.
ifeq ($(shell uname -s),Linux)
HAS_DISPLAY := $(DISPLAY)$(WAYLAND_DISPLAY)
# With Go's own resolver and user look-up, builds with and without cgo compile to the
# same packages and share them in the build cache, which saves minutes.
export GOFLAGS := $(GOFLAGS) -tags=netgo,osusergo
# GCC takes three minutes over OpenGL's bindings, looking for spellings to suggest. Clang takes seconds.
ifeq ($(origin CC),default)
tray test lint vet race bench load-race fuzz vulncheck pictures: export CC = $(shell command -v clang || echo gcc)
endif
else
HAS_DISPLAY := $(if $(SSH_CONNECTION),,yes)
endif

# The demo needs the tray app only if somebody will click in it.
DEMO_TRAY := $(if $(CI)$(filter --unattended,$(DEMO_FLAGS)),,$(if $(HAS_DISPLAY),tray))

.PHONY: build cli tray demo test test-tools lint lint-scripts vet race bench dist dist-test pictures clean
.NOTPARALLEL:

build: cli tray

cli:
	@scripts/need.sh go
	CGO_ENABLED=0 go build -ldflags '$(LDFLAGS)' -o bin/gatehouse$(EXE) ./cmd/gatehouse

tray:
	@scripts/need.sh go tray
	@echo "Building the tray app. The first time takes a few minutes."
	CGO_ENABLED=1 go build -ldflags '$(LDFLAGS)' -o bin/gatehouse-tray$(EXE) ./cmd/gatehouse-tray

demo: cli $(DEMO_TRAY)
	@scripts/need.sh browser
	@if [ -n "$(CI)" ] || { [ -z "$(HAS_DISPLAY)" ] && [ ! -t 0 ]; }; then mode=--unattended; fi; \
	bin/gatehouse$(EXE) demo $$mode $(DEMO_FLAGS)

# GATEHOUSE_TEST_ALL makes a test fail, not skip, when a program that it needs is missing.
GO_TEST = GATEHOUSE_TEST_ALL=1 go test -vet=off
# Those with the most locks, of the packages that are quick to compile again for the race detector.
RACED := ./app/ask ./app/config ./sandbox/gate ./sandbox/guard ./vault/oauth
test: test-tools lint vet
	CGO_ENABLED=0 $(GO_TEST) -timeout 20m $$(scripts/packages.sh pure)
	CGO_ENABLED=1 $(GO_TEST) $$(scripts/packages.sh cgo)
	CGO_ENABLED=1 $(GO_TEST) -race $(RACED)

test-tools:
	@scripts/need.sh go tray clang desktop panel reading keychain node browser postgres minisign

# For the checks, large libraries in which no test spends its time are compiled without inlining, in half the time.
SELDOM_RUN := openai anthropics evanw xuri chromedp jackc getkin klippa-app modelcontextprotocol
test lint vet: export GOFLAGS += -gcflags=all=-dwarf=false $(SELDOM_RUN:%='-gcflags=github.com/%/...=-l -dwarf=false')
# These two compile every library, which is quicker if the tools collect their garbage less often.
lint vet: export GOGC := 400
lint vet: export GOMEMLIMIT := 3GiB

lint: lint-scripts
	@scripts/need.sh go tray
	@lint=$$(scripts/tool.sh github.com/golangci/golangci-lint/v2/cmd/golangci-lint $(LINT_VERSION) prebuilt) && set -x && CGO_ENABLED=1 "$$lint" run ./...

lint-scripts:
	@scripts/need.sh go shellcheck
	shellcheck $$(find scripts packaging -name '*.sh')
	@lint=$$(scripts/tool.sh github.com/rhysd/actionlint/cmd/actionlint $(ACTIONLINT_VERSION) prebuilt) && set -x && "$$lint" .github/workflows/*.yml

# go vet compiles every library for the other systems too. That code never runs, so it is not optimized.
VET_OTHER = GOFLAGS=-tags= go vet -trimpath -gcflags='all=-N -l -dwarf=false' -overlay scripts/vet/overlay.json
vet:
	@scripts/need.sh go tray
	CGO_ENABLED=1 go vet ./...
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 $(VET_OTHER) $$(scripts/packages.sh pure)
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 $(VET_OTHER) $$(scripts/packages.sh headless)

# The race detector on every package but e2e, whose programs `make load-race` builds with it.
race: test-tools
	CGO_ENABLED=1 $(GO_TEST) -race -timeout 30m $$(go list ./... | grep -v '/e2e$$')

# The long runs, of which `make test` has a quick cut. E2E_FLAGS go to the tests.
.PHONY: guards scenarios faults load load-race compare fuzz vulncheck
LONG_RUN = CGO_ENABLED=0 $(GO_TEST) ./e2e -v -count=1 -timeout 2h

guards:
	@scripts/need.sh go browser
	CGO_ENABLED=0 go run ./scripts/guards $(ROWS)

scenarios:
	@scripts/need.sh go browser
	$(LONG_RUN) -run '^TestScenarios$$' -scenarios=all $(E2E_FLAGS)

faults:
	@scripts/need.sh go browser keychain
	$(LONG_RUN) -run '^TestFaults' -kills=200 $(E2E_FLAGS)

load:
	@scripts/need.sh go browser
	$(LONG_RUN) -run '^TestLoad$$' -load=10m $(E2E_FLAGS)

load-race:
	@scripts/need.sh go tray browser
	$(LONG_RUN) -run '^TestLoadWithTheRaceDetector$$' -load-race=1m $(E2E_FLAGS)

compare:
	@scripts/need.sh go node browser
	$(LONG_RUN) -run '^TestCompare$$' -compare $(E2E_FLAGS)

FUZZ_TIME ?= 30s
fuzz:
	@scripts/need.sh go tray
	scripts/fuzz.sh $(FUZZ_TIME) $(PACKAGES)

# It asks Go's vulnerability database, unless VULNCHECK_FLAGS has -db file://FOLDER.
vulncheck:
	@scripts/need.sh go tray
	@check=$$(scripts/tool.sh golang.org/x/vuln/cmd/govulncheck $(VULNCHECK_VERSION)) && set -x && CGO_ENABLED=1 "$$check" $(VULNCHECK_FLAGS) ./...

bench: build
	@scripts/need.sh node compiler browser desktop panel
	CGO_ENABLED=1 go build -ldflags '$(LDFLAGS)' -o bin/bare$(EXE) ./app/ui/bare
	CGO_ENABLED=0 go run ./bench $(BENCH_FLAGS)

# A release, as docs/packaging.md describes. TARGETS="deb msi" builds only those.
DIST ?= dist
dist:
	@scripts/need.sh go
	@CGO_ENABLED=0 go run ./packaging -out '$(DIST)' $(TARGETS)

# Builds a release with throwaway keys and tests it. DIST_TEST_FLAGS go to `go test`.
dist-test:
	@scripts/need.sh go keys packages desktop browser
	@DIST='$(DIST)' TARGETS='$(TARGETS)' packaging/test.sh $(DIST_TEST_FLAGS)

# The pictures in docs/, taken from the real app.
pictures:
	scripts/pictures.sh

# For one user, in PREFIX, which is ~/.local unless set. DESTDIR is put before it.
.PHONY: install uninstall
install: build
	@rm -rf bin/stage
	CGO_ENABLED=0 go run ./packaging/linux/stage bin/gatehouse$(EXE) bin/gatehouse-tray$(EXE) bin/stage
	@packaging/linux/install.sh --from bin/stage
	@rm -rf bin/stage

uninstall:
	@packaging/linux/install.sh --uninstall

clean:
	rm -rf bin dist dist.partial .tools
