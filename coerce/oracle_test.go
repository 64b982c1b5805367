package coerce_test

import (
	"bytes"
	"encoding/json"
	"math/big"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// An oracle validates values with an independent validator.
type oracle struct{ schema *jsonschema.Schema }

func newOracle(schema []byte, loader jsonschema.URLLoader) (oracle, error) {
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return oracle{}, err
	}
	c := jsonschema.NewCompiler()
	c.UseLoader(loader)
	if err := c.AddResource("https://schemas.example/root.json", doc); err != nil {
		return oracle{}, err
	}
	compiled, err := c.Compile("https://schemas.example/root.json")
	return oracle{compiled}, err
}

func (o oracle) isValid(text []byte) bool {
	v, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	return err == nil && o.schema.Validate(v) == nil
}

// isSameValue reports whether two JSON texts encode equal values.
func isSameValue(a, b []byte) bool {
	x, errX := jsonschema.UnmarshalJSON(bytes.NewReader(a))
	y, errY := jsonschema.UnmarshalJSON(bytes.NewReader(b))
	return errX == nil && errY == nil && cmp.Equal(x, y, cmp.Comparer(func(m, n json.Number) bool {
		if m == n {
			return true
		}
		p, okP := new(big.Rat).SetString(string(m))
		q, okQ := new(big.Rat).SetString(string(n))
		return okP && okQ && p.Cmp(q) == 0
	}))
}
