package engine

import (
	"strings"
	"testing"
)

// fixedHost answers each call with body.
type fixedHost struct {
	echoHost
	body []byte
}

func (h *fixedHost) ReceiveOutcome() Outcome {
	return Outcome{ID: h.echoHost.ReceiveOutcome().ID, Body: h.body}
}

func BenchmarkScript(b *testing.B) {
	row := `{"id":1234,"amount":34,"customer":{"id":"c34","name":"` + strings.Repeat(`Zo\u00eb `, 20) + `"},"lines":[` +
		strings.Repeat(`{"sku":"s1","quantity":1},`, 3) + `{"sku":"s2","quantity":2}],"note":"` + strings.Repeat("lorem ipsum ", 20) + `"}`
	const code = `const totals = {};
		for (const row of await api.listRows()) {
			totals[row.customer.id] = (totals[row.customer.id] ?? 0) + row.lines.reduce((sum, line) => sum + line.quantity, 0);
		}
		return totals`
	for name, rowCount := range map[string]int{"1row": 1, "5MB": 10_000} {
		host := &fixedHost{body: []byte("[" + strings.Repeat(row+",", rowCount-1) + row + "]")}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := RunScript(code, host); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
