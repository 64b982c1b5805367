package proxy

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/repair"
)

func changesMeaning(repairs []coerce.Repair) bool {
	return slices.ContainsFunc(repairs, coerce.Repair.ChangesMeaning)
}

// needsTextNote excludes an omitted null, which already stated that the value is unset, and client metadata, which
// stated nothing. The content that the server wrote thus stays unchanged after the most common repairs.
func needsTextNote(r coerce.Repair) bool {
	return r.ChangesMeaning() && r.Kind != coerce.KindOmitted && r.Kind != coerce.KindBookkeeping
}

// addRepairNotes lists the repairs in _meta if one changes the meaning, and appends a text block if one needs it.
// A result without content, such as a task handle, gets only _meta. Any other response is returned unchanged.
func addRepairNotes(response jsonrpc.Message, repairs []coerce.Repair) jsonrpc.Message {
	if !changesMeaning(repairs) || !bytes.HasPrefix(response.Result, []byte("{")) {
		return response
	}
	result := rawjson.ParseObject(response.Result).EditProperty("_meta", func(meta rawjson.Object) rawjson.Object {
		properties := repair.BuildMeta(repairs)
		for _, name := range slices.Sorted(maps.Keys(properties)) {
			encoded, _ := json.Marshal(properties[name]) // strings and an integer
			meta = meta.WithDefault(name, encoded)
		}
		return meta
	})
	if content := result.GetValue("content"); content.Kind() == '[' && slices.ContainsFunc(repairs, needsTextNote) {
		var blocks [][]byte
		for block := range rawjson.IterateItems(content) {
			blocks = append(blocks, block)
		}
		noteBlock := rawjson.NewObject("type", rawjson.QuoteString("text")).WithProperty("text", rawjson.QuoteString(strings.Join(repair.FormatNotes(repairs), "\n")))
		result = result.WithProperty("content", rawjson.EncodeArray(append(blocks, noteBlock.EncodeJSON())...))
	}
	response.Result = result.EncodeJSON()
	response.Raw = rawjson.ParseObject(response.Raw).WithProperty("result", response.Result).EncodeJSON()
	return response
}
