package gateway_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// filterLocations holds each way in which an operation can declare the argument "p". %s is its schema.
var filterLocations = []string{
	`"parameters":[{"name":"p","in":"query","schema":%s}]`,
	`"parameters":[{"name":"p","in":"query","explode":false,"schema":%s}]`,
	`"parameters":[{"name":"p","in":"query","style":"deepObject","schema":%s}]`,
	`"parameters":[{"name":"p","in":"query","content":{"application/json":{"schema":%s}}}]`,
	`"parameters":[{"name":"p","in":"header","schema":%s}]`,
	`"parameters":[{"name":"p","in":"cookie","schema":%s}]`,
	`"requestBody":{"required":true,"content":{"application/json":{"schema":{"properties":{"p":%s}}}}}`,
	`"requestBody":{"required":true,"content":{"multipart/form-data":{"schema":{"properties":{"p":%s}}}}}`,
	`"requestBody":{"required":true,"content":{"application/x-www-form-urlencoded":{"schema":{"properties":{"p":%s}}}}}`,
	`"requestBody":{"required":true,"content":{"application/x-www-form-urlencoded":{"schema":{"properties":{"p":%s}},
		"encoding":{"p":{"style":"deepObject"}}}}}`,
}

func pickRandom[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func generateSchema(random *rand.Rand, depth int) string {
	if depth == 0 || random.IntN(4) == 0 {
		return pickRandom(random, `{}`, `{"type":"integer"}`, `{"type":"string"}`, `{"type":["integer","null"]}`, `{"enum":["a"]}`)
	}
	form := pickRandom(random, `{"type":"array","items":%s}%.0s`, `{"type":"array","minItems":1,"items":%s}%.0s`,
		`{"type":"object","properties":{"a":%s,"b":%s}}`, `{"type":"object","additionalProperties":%s}%.0s`,
		`{"anyOf":[%s,%s]}`, `{"anyOf":[%s,{"type":"null"}]}%.0s`)
	return fmt.Sprintf(form, generateSchema(random, depth-1), generateSchema(random, depth-1))
}

func generateValue(random *rand.Rand, depth int) any {
	if depth == 0 || random.IntN(3) == 0 {
		return pickRandom[any](random, 1, 2, "3", "a", nil, "null", "None", "", []any{}, map[string]any{})
	}
	first, second := generateValue(random, depth-1), generateValue(random, depth-1)
	return pickRandom[any](random, []any{first}, []any{first, second}, map[string]any{"a": first}, map[string]any{"a": first, "b": second})
}

// listWeakerValues returns each value that results from removing one member or item of v, or setting one to null.
func listWeakerValues(v any) (weaker []any) {
	switch container := v.(type) {
	case nil:
		return nil
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(container)) {
			without := maps.Clone(container)
			delete(without, name)
			weaker = append(weaker, without)
			for _, member := range listWeakerValues(container[name]) {
				with := maps.Clone(container)
				with[name] = member
				weaker = append(weaker, with)
			}
		}
	case []any:
		for i := range container {
			weaker = append(weaker, slices.Delete(slices.Clone(container), i, i+1))
			for _, item := range listWeakerValues(container[i]) {
				weaker = append(weaker, slices.Replace(slices.Clone(container), i, i+1, item))
			}
		}
	}
	return append(weaker, nil)
}

// A request has lost a constraint if arguments without that constraint give the same request.
func TestDestructiveRequestKeepsEveryConstraint(t *testing.T) {
	const schemaCount, callsPerSchema = 300, 20
	random, sentCount := rand.New(rand.NewPCG(1, 2)), 0
	for i := range schemaCount {
		declaration := fmt.Sprintf(filterLocations[i%len(filterLocations)], generateSchema(random, 2))
		spec := `{"openapi":"3.1.0","info":{"title":"T","version":"1"},"paths":{"/t":{"delete":{"operationId":"remove",` + declaration + `}}}}`
		g := openGateway(t, &gateway.Options{Lenient: random.IntN(4) == 0}, gateway.API{SpecData: []byte(spec), BaseURL: "http://127.0.0.1"})
		buildRequest := func(arguments any) (request string, isSent bool) {
			encoded, _ := json.Marshal(arguments)
			result, err := g.DryRun(t.Context(), "remove", encoded)
			return result.Text(), err == nil && !result.IsError
		}
		for range callsPerSchema {
			arguments := map[string]any{"p": generateValue(random, 2)}
			request, isSent := buildRequest(arguments)
			if !isSent {
				continue
			}
			sentCount++
			for _, weaker := range listWeakerValues(arguments) {
				if weakerRequest, _ := buildRequest(weaker); weakerRequest == request {
					t.Fatalf("%s\n%#v and\n%#v both give\n%s", declaration, arguments, weaker, request)
				}
			}
		}
	}
	if sentCount < schemaCount {
		t.Errorf("only %d calls were accepted, expected at least %d", sentCount, schemaCount)
	}
}
