package coerce_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

const orderSchema = `{"type":"object","required":["customer","lines"],"additionalProperties":false,"properties":{
	"customer":{"type":"string"},"gift":{"type":"boolean"},
	"lines":{"type":"array","items":{"type":"object","required":["sku","qty"],"properties":{
		"sku":{"type":"string","maxLength":32},"qty":{"type":"integer","minimum":1},
		"price":{"type":"number"},"ship":{"type":"string","format":"date"}}}}}}`

// buildOrder returns an order of n lines, 60 bytes each, with qty as the JSON of each quantity.
func buildOrder(n int, qty string) []byte {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprintf(`{"sku":"SKU-%d","qty":%s,"price":19.5,"ship":"2027-03-04"}`, i, qty)
	}
	return []byte(`{"customer":"c1","gift":false,"lines":[` + strings.Join(lines, ",") + `]}`)
}

// buildQuotedOrder returns an order in which every number and the array are encoded as strings.
func buildQuotedOrder(n int) []byte {
	_, lines, _ := strings.Cut(strings.ReplaceAll(string(buildOrder(n, `"2"`)), "19.5", `"19.5"`), `"lines":`)
	return fmt.Appendf(nil, `{"customer":"c1","gift":"false","lines":%q}`, lines[:len(lines)-1])
}

func benchmarkRepair(b *testing.B, schema string, input []byte, isRejected bool) {
	b.Helper()
	s := mustCompile(b, schema, nil)
	b.SetBytes(int64(len(input)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := s.RepairArguments(input); (err != nil) != isRejected {
			b.Fatal(err)
		}
	}
}

func BenchmarkSmall(b *testing.B) {
	const schema = `{"type":"object","required":["q"],"additionalProperties":false,
		"properties":{"q":{"type":"string"},"limit":{"type":"integer","minimum":1,"maximum":100}}}`
	b.Run("valid", func(b *testing.B) { benchmarkRepair(b, schema, []byte(`{"q":"lamp","limit":5}`), false) })
	b.Run("quoted", func(b *testing.B) { benchmarkRepair(b, schema, []byte(`{"q":"lamp","limit":"5"}`), false) })
}

func BenchmarkOrder(b *testing.B) {
	for _, n := range []int{20, 2000, 20000} {
		b.Run(fmt.Sprint("tokens/", n), func(b *testing.B) { benchmarkTokens(b, buildOrder(n, "2")) })
		b.Run(fmt.Sprint("valid/", n), func(b *testing.B) { benchmarkRepair(b, orderSchema, buildOrder(n, "2"), false) })
		b.Run(fmt.Sprint("quoted/", n), func(b *testing.B) { benchmarkRepair(b, orderSchema, buildQuotedOrder(n), false) })
		b.Run(fmt.Sprint("rejected/", n), func(b *testing.B) { benchmarkRepair(b, orderSchema, buildOrder(n, `"many"`), true) })
	}
}

// benchmarkTokens is the baseline: it reads and discards every token.
func benchmarkTokens(b *testing.B, input []byte) {
	b.Helper()
	var d jsontext.Decoder
	b.SetBytes(int64(len(input)))
	for b.Loop() {
		d.Reset(bytes.NewBuffer(input))
		for more := true; more; more = d.StackDepth() > 0 {
			if _, err := d.ReadToken(); err != nil {
				b.Fatal(err)
			}
		}
	}
}

// BenchmarkFirstCall compiles a schema with many unused definitions and calls it once.
func BenchmarkFirstCall(b *testing.B) {
	for _, n := range []int{0, 200, 2000} {
		b.Run(fmt.Sprint("definitions/", n), func(b *testing.B) {
			var defs strings.Builder
			for i := range n {
				fmt.Fprintf(&defs, `"D%d":%s,`, i, orderSchema)
			}
			schema, input := []byte(`{"$ref":"#/$defs/Order","$defs":{`+defs.String()+`"Order":`+orderSchema+`}}`), buildOrder(1, "2")
			b.SetBytes(int64(len(schema)))
			for b.Loop() {
				s, err := coerce.Compile(schema, nil)
				if err == nil {
					_, err = s.RepairArguments(input)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
