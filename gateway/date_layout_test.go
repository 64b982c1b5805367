package gateway_test

import (
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

const datesSpec = `
openapi: 3.0.3
info: {title: T, version: "1"}
paths:
  /t:
    post:
      operationId: send
      parameters:
        - {name: since, in: query, example: "2019-09-15", schema: &stamp {type: string, format: date-time}}
      requestBody:
        content:
          application/json:
            example: {media: "2019-09-15"}
            schema:
              properties:
                plain: *stamp
                media: *stamp
                own: {type: string, format: date-time, default: "2019-09-15"}
                referenced: {$ref: "#/components/schemas/Day"}
                optional: {anyOf: [{$ref: "#/components/schemas/Day"}, {type: integer}]}
                list: {type: array, items: {$ref: "#/components/schemas/Day"}}
                parent: {type: object, example: {at: "2019-09-15"}, properties: {at: *stamp}}
components:
  schemas:
    Day: {type: string, format: date-time, nullable: true, example: "2019-09-15"}
`

func TestDateInTheLayoutOfASpecExampleIsSentUnchanged(t *testing.T) {
	g, backend := openShopGateway(t, gateway.API{SpecData: []byte(datesSpec)}, nil)
	const day = `"2027-03-29"`
	const fields = `"media":` + day + `,"own":` + day + `,"referenced":` + day + `,"optional":` + day +
		`,"list":[` + day + `],"parent":{"at":` + day + `}}`
	result := mustCall(t.Context(), t, g, "send", `{"since":`+day+`,"plain":`+day+`,`+fields)
	const expected = `POST /t?since=2027-03-29 {"plain":"2027-03-29T00:00:00Z",` + fields
	if sent := backend.takeRequests(); sent != expected {
		t.Errorf("sent %q, expected %q: %s", sent, expected, result.Text())
	}
}

func TestZoneOfAFastAPIDateTimeIsNotInvented(t *testing.T) {
	g, backend := openShopGateway(t, gateway.API{SpecData: []byte(datesSpec + "    HTTPValidationError: {type: object}\n")}, nil)
	result := mustCall(t.Context(), t, g, "send", `{"plain":"2027-03-29"}`)
	if sent, expected := backend.takeRequests(), `POST /t {"plain":"2027-03-29T00:00:00"}`; sent != expected {
		t.Errorf("sent %q, expected %q", sent, expected)
	}
	assertContains(t, result.Text(), "without a zone")
}
