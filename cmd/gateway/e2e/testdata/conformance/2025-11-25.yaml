# Scenarios, or scenario:check pairs, that are expected to fail or warn. Each group has its reason.
server:
  # The gateway offers tools only: no prompts, resources, completions or log messages.
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - resources-list
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe
  - completion-complete
  - logging-set-level
  - tools-call-with-logging

  # These require a tool that sends a request to the client during a call, which an HTTP operation cannot do.
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums

  # An HTTP response reports no progress, and has one media type: it cannot be text, an image and a resource at once.
  - tools-call-with-progress
  - tools-call-mixed-content

  # Warnings that there is no session ID, which is optional. Having none lets any replica serve any request.
  - server-sse-polling:server-sse-polling-session
  - server-sse-multiple-streams:server-sse-multiple-streams-session

  # By design, tools advertise plain schemas without these keywords, because many clients mishandle them.
  # Calls are still checked against the full schema. The suite omits this scenario from its required set.
  - json-schema-2020-12:json-schema-2020-12-$schema
  - json-schema-2020-12:json-schema-2020-12-$defs
  - json-schema-2020-12:json-schema-2020-12-additionalProperties
