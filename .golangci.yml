version: "2"

run:
  build-tags: [e2e, clients, corpus, peers]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - funlen
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        coerce:
          files: ["**/coerce/**", "!$test"]
          list-mode: lax
          allow: [github.com/openapi-mcp/mcp-gateway/coerce/internal]
          deny:
            - {pkg: github.com/openapi-mcp/mcp-gateway, desc: coerce stands alone}
            - {pkg: github.com/mark3labs/mcp-go, desc: coerce knows nothing of MCP}
            - {pkg: github.com/getkin/kin-openapi, desc: coerce knows nothing of OpenAPI}
            - {pkg: net/http, desc: coerce does no I/O}
        normalize:
          files: ["**/normalize/**", "!$test"]
          deny:
            - {pkg: github.com/openapi-mcp/mcp-gateway/coerce, desc: normalize imports none of the other packages}
            - {pkg: github.com/openapi-mcp/mcp-gateway/openapi, desc: normalize imports none of the other packages}
            - {pkg: github.com/openapi-mcp/mcp-gateway/gateway, desc: normalize imports none of the other packages}
        openapi:
          files: ["**/openapi/**", "!$test"]
          deny:
            - {pkg: github.com/openapi-mcp/mcp-gateway/coerce, desc: openapi imports only normalize}
            - {pkg: github.com/openapi-mcp/mcp-gateway/gateway, desc: openapi imports only normalize}
            - {pkg: github.com/mark3labs/mcp-go, desc: openapi knows nothing of MCP}
        call-path:
          files:
            - "**/internal/backend/**"
            - "**/internal/credential/**"
            - "**/internal/pagination/**"
            - "**/internal/render/**"
            - "**/internal/response/**"
            - "**/internal/search/**"
            - "**/gateway/pipeline.go"
            - "**/internal/tool/**"
            - "**/internal/catalog/**"
            - "**/internal/builtin/**"
          deny:
            - {pkg: github.com/mark3labs/mcp-go, desc: every transport shares the call path}
    exhaustive:
      default-signifies-exhaustive: true
    funlen: {lines: 70, statements: 50}
    gocognit: {min-complexity: 25}
    nolintlint: {require-explanation: true, require-specific: true}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go, linters: [funlen]}

formatters:
  enable: [gofmt, goimports]
