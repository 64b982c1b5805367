package openapi

import (
	"strings"
	"testing"
)

func TestClassifyEffect(t *testing.T) {
	// Each case is "METHOD path|name|summary|declaration or description". An MCP tool has no route.
	for expected, cases := range map[Effect][]string{
		EffectRead: {
			"GET /runs|deleteAll||", "QUERY /runs|||", "POST /query|||readOnly", "|list_removed_items||readOnly",
		},
		EffectInferredRead: {
			"POST /flow_runs/filter|read_flow_runs|Read Flow Runs|", "POST /input/filter|filterInput||Selects by created time", "POST /runs/count/|count_runs||",
			"POST /runs/paginate||Paginate runs|", "POST /{index}/_search|search||", "POST /v1/{parent}/items:search|x.items.search||",
			"POST /users.list|Users_List||", "POST /lookup/{id}|HTTPLookup||", "POST /search.json||Searches all items|",
			"POST /saved_searches/filter|read_saved_searches||", "POST /updates/list|listUpdates||", "POST /items/search|items_search||",
		},
		EffectDestructive: {
			"DELETE /runs/search|search||", "POST /runs/filter|delete_by_filter||", "POST /runs/filter||Find and remove runs|",
			"POST /delete/search|search||", "POST /runs/bulk|||201", "PATCH /runs|updateAll||", "PUT /runs||Clears the queue|",
			"POST /x|deletecollection||", "POST /x|upload_cancel||", "POST /x|addOrRemoveLabels||", "POST /x|cash_register_clear_drawer||",
			"POST /tasks/clear/|tasks_clear_create||", "POST /x|createJob|Delete old rows|", "GET /purge|||write", "|delete_tasks||", "|revokeToken||write",
		},
		EffectCreate: {
			"POST /filter|createFilter||", "POST /search|search||201", "POST /runs/bulk|bulk_create_runs||", "POST /x|issueCreateIssue||",
			"POST /x||Adds all members|", "POST /x|createCancelRequest||", "POST /lookup|getOrCreateUser||", "|upload_file||",
		},
		EffectUpdate: {"PUT /search|search||", "PATCH /items/{batch_id}|||", "PUT /x|createItem||201", "PUT /x|install||"},
		EffectAction: {
			"POST /query|query||", "POST /graphql|getData||", "POST /exec|read||", "POST /search|||", "POST /search|search||202",
			"POST /search|saveSearch||", "POST /search||Search and replace|", "POST /count|bump_count||", "POST /list|postList|Mailing list|",
			"POST /list||Get and lock the next jobs|", "POST /saved-search|getSearch||", "POST /search|search||write", "GET /logout|||write",
			"POST /my/follows/search||Follow a search|", "POST /search||Keep this search|", "POST /report/filter|reportFilter|Filter Asset Report|Creates a report",
			"|search||", "|update_items||",
		},
	} {
		for _, text := range cases {
			fields := strings.Split(text, "|")
			evidence := EffectEvidence{
				Name: fields[1], summary: fields[2], description: fields[3], declares201: fields[3] == "201", declares202: fields[3] == "202",
				ReadOnly: map[string]*bool{"readOnly": new(true), "write": new(false)}[fields[3]],
			}
			evidence.method, evidence.path, _ = strings.Cut(fields[0], " ")
			if actual := ClassifyEffect(evidence); actual != expected {
				t.Errorf("%s: effect is %d, expected %d", text, actual, expected)
			}
		}
	}
}
