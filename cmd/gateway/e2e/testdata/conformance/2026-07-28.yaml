# Scenarios, or scenario:check pairs, that are expected to fail or warn. Each group has its reason.
server:
  # The gateway offers tools only: no prompts, resources or completions.
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - resources-list
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - sep-2164-resource-not-found
  - completion-complete
  - input-required-result-non-tool-request
  - caching:sep-2549-prompts-list-caching-hints
  - caching:sep-2549-resources-list-caching-hints
  - caching:sep-2549-resources-templates-list-caching-hints

  # These require a tool that sends a request to the client during a call, which an HTTP operation cannot do.
  - input-required-result-basic-elicitation
  - input-required-result-basic-sampling
  - input-required-result-basic-list-roots
  - input-required-result-request-state
  - input-required-result-multiple-input-requests
  - input-required-result-multi-round
  - input-required-result-missing-input-response
  - input-required-result-result-type
  - input-required-result-tampered-state
  - input-required-result-capability-check
  - input-required-result-ignore-extra-params
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400

  # An HTTP response reports no progress, and has one media type: it cannot be text, an image and a resource at once.
  - tools-call-with-progress
  - tools-call-mixed-content

  # This needs a tool with an x-mcp-header annotation, and the gateway advertises none.
  - http-custom-header-server-validation

  # By design, tools advertise plain schemas without these keywords, because many clients mishandle them.
  # Calls are still checked against the full schema. The suite omits this scenario from its required set.
  - json-schema-2020-12:json-schema-2020-12-$schema
  - json-schema-2020-12:json-schema-2020-12-$defs
  - json-schema-2020-12:json-schema-2020-12-additionalProperties
  - json-schema-2020-12:sep-2106-composition-keywords-preserved
  - json-schema-2020-12:sep-2106-conditional-keywords-preserved
  - json-schema-2020-12:sep-2106-anchor-keyword-preserved
