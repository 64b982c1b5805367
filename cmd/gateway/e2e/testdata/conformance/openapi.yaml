# The tools that the conformance suite calls by name, as far as an HTTP API can provide them.
openapi: 3.1.0
info: {title: Conformance, version: "1"}
paths:
  /text:
    get: {operationId: test_simple_text}
  /image:
    get: {operationId: test_image_content}
  /audio:
    get: {operationId: test_audio_content}
  /binary:
    get: {operationId: test_embedded_resource}
  /error:
    get: {operationId: test_error_handling}
  /logging:
    get: {operationId: test_logging_tool}
  /streaming:
    get: {operationId: test_streaming_elicitation}
  /reconnection:
    get: {operationId: test_reconnection}
  /change:
    post: {operationId: test_trigger_tool_change}
  /echo:
    get:
      operationId: test_with_argument
      parameters:
        - {name: text, in: query, schema: {type: string}}
  /contacts:
    post:
      operationId: json_schema_2020_12_tool
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                address: {$ref: "#/paths/~1contacts/post/requestBody/content/application~1json/schema/$defs/address"}
                contactMethod: {type: string, enum: [phone, email]}
                phone: {type: string}
                email: {type: string}
              $defs:
                address: {$anchor: addressDef, type: object, properties: {city: {type: string}}}
              allOf:
                - anyOf: [{required: [phone]}, {required: [email]}]
              if: {properties: {contactMethod: {const: phone}}, required: [contactMethod]}
              then: {required: [phone]}
              else: {required: [email]}
