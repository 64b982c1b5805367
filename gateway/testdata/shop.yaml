openapi: 3.1.0
info: {title: Shop, summary: Lamps and their orders., version: "1"}
servers: [{url: /v1}]
paths:
  /lamps:
    get:
      operationId: list_lamps
      summary: List lamps
      tags: [lamps]
      parameters:
        - {name: top_k, in: query, schema: {anyOf: [{type: integer, exclusiveMinimum: 0}, {type: "null"}]}}
        - {name: lit, in: query, schema: {type: boolean}}
        - {name: since, in: query, schema: {type: string, format: date}}
        - {name: X-Shop, in: header, schema: {type: integer}}
        - {name: theme, in: cookie, schema: {type: string}}
  /lamps/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: integer}}]
    get: {operationId: get_lamp, summary: Show a lamp, tags: [lamps]}
    delete: {operationId: delete_lamp, summary: Delete a lamp, tags: [lamps]}
  /orders:
    post:
      operationId: create_order
      summary: Create an order
      tags: [orders]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [lines]
              properties:
                note: {type: string}
                due: {type: [string, "null"], format: date-time}
                lines:
                  type: array
                  items: {type: object, properties: {qty: {type: integer}, price: {type: number}}}
  /admin/keys/all:
    get: {operationId: list_keys, summary: List keys, tags: [Admin]}
