version: "2"

run:
  tests: true
  build-tags: [dist, netgo, osusergo] # these replace the tags in the Makefile's GOFLAGS

linters:
  default: standard
  enable:
    - bidichk # invisible direction marks belong in escapes, where a reviewer sees them
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - gocyclo
    - misspell # no locale, so British and American spellings both pass
    - nilnesserr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - wastedassign
  settings:
    gocyclo:
      min-complexity: 20
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,testing.TB"
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
          arguments: [disableStutteringCheck]
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unreachable-code
        - name: var-declaration
    staticcheck:
      # ST1005 is off because many errors are whole sentences that a person reads.
      checks: [all, -ST1000, -ST1003, -ST1005, -QF1001, -QF1008]
  exclusions:
    presets:
      - std-error-handling # Close, Flush, Remove and printing
    rules:
      # A test's helper often has one caller today, and its responses die with its server.
      - path: _test\.go
        linters: [unparam, bodyclose]

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [gatehouse]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
