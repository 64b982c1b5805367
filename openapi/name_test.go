package openapi_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

const header = "openapi: 3.2.0\ninfo: {title: T, version: '1'}\n"

func listToolNames(t testing.TB, paths string, opts *openapi.Options) []string {
	t.Helper()
	var names []string
	for _, o := range loadAPI(t, header+"paths: {"+paths+"}", opts).Operations {
		names = append(names, o.Name)
	}
	return names
}

// buildFastAPIPaths returns an item route below each prefix, all served by functions named update_one.
func buildFastAPIPaths(prefixes ...string) (paths string) {
	for _, prefix := range prefixes {
		paths += fmt.Sprintf("'/%s/{item_id}': {put: {operationId: update_one_%s__item_id__put}}, ", prefix, strings.ReplaceAll(prefix, "/", "_"))
	}
	return paths
}

// The hashes are literal because a change in them renames users' tools.
func TestToolNames(t *testing.T) {
	const long = "/a: {get: {operationId: compute.projects.locations.clusters.nodePools.snapshots.setIamPolicy}}"
	for _, c := range []struct {
		paths    string
		options  *openapi.Options
		expected string
	}{
		{"/a: {get: {operationId: list-Pets_2}}", nil, "list-Pets_2"},
		{"/a: {get: {operationId: 'pets/list all (v2)'}}", nil, "pets_list_all_v2"},
		{"'/pets/{id}.json': {put: {}}, /: {get: {operationId: 一覧}}", nil, "put_pets_id_json get"},
		{"/a: {additionalOperations: {PURGE: {}}, query: {}}", nil, "query_a purge_a"},
		{"'/my-pets/{id}': {get: {operationId: find_my_pets__id__get}}", nil, "find"},
		{"/a: {get: {operationId: find_a_get}}, /b: {get: {operationId: find_b_get}}", nil, "find_a_get find_b_get"},
		{"/a: {get: {operationId: find_a_get}}, /b: {get: {operationId: find}}", nil, "find_a_get find_b"},
		{"/a: {get: {operationId: x}}, /b: {get: {operationId: x}}", nil, "x_a x_b"},
		{"/a: {get: {operationId: x}, put: {operationId: x}}", nil, "x_get_a x_put_a"},
		{"/a: {get: {operationId: x}}, '/a/{id}': {get: {operationId: x}}", nil, "x_get_a x_get_a_id"},
		{"/a: {get: {operationId: x}}, /b: {get: {operationId: x, x-mcp: false}}", nil, "x_a"},
		{"/a: {get: {operationId: x}}, /b: {get: {operationId: x}}, /c: {get: {operationId: x_a}}", nil, "x_get_a x_b x_a_c"},
		{"/a: {get: {operationId: x.y}}, /b: {get: {operationId: x_y}}", nil, "x_y_a x_y_b"},
		{"/a: {get: {operationId: x}}, /b: {get: {operationId: y, x-mcp: {name: x}}}", nil, "x_a x"},
		{"/a: {get: {operationId: x, x-mcp: {hidden: true}}, put: {x-mcp: false}, post: {}}", nil, "post_a"},
		{"/a: {x-mcp: {hidden: true}, get: {}, put: {x-mcp: {hidden: false}}}", nil, "put_a"},
		{"/a: {get: {operationId: x}}", &openapi.Options{Reserved: []string{"x"}}, "x_rsrh"},
		{"/a: {get: {operationId: x}}", &openapi.Options{Prefix: "my api"}, "my_api_x"},
		{"/a: {put: {operationId: actions/set-cache-retention-limit-for-repository-owner}}", nil, "actions_set_limit-for-repository-owner_i122"},
		{"/a: {get: {operationId: 2fa_verify}}", nil, "op_2fa_verify"},
		{"/a: {get: {operationId: 2fa_verify}}", &openapi.Options{Prefix: "shop"}, "shop_2fa_verify"},
		{"/a: {get: {operationId: x}}", &openapi.Options{Prefix: "1password"}, "op_1password_x"},
		{buildFastAPIPaths("api/households/shopping/lists", "api/households/mealplans/rules"), nil, "update_one_api_households_shopping_lists update_one_api_households_mealplans_rules"},
		{buildFastAPIPaths("api/organizations/teams/members/notification/rules", "api/organizations/sites/members/notification/rules"), nil, "update_one_teams_4vk5 update_one_sites_vadv"},
		{long, nil, "compute_projects_snapshots_setIamPolicy_rsrh"},
		{long, &openapi.Options{Prefix: "google"}, "google_compute_projects_setIamPolicy_rsrh"},
	} {
		if actual := strings.Join(listToolNames(t, c.paths, c.options), " "); actual != c.expected {
			t.Errorf("%s: actual %s, expected %s", c.paths, actual, c.expected)
		}
	}
}

func TestNamesAreValidUniqueAndStable(t *testing.T) {
	id := rapid.StringMatching(`(list|ProjectsLocations|[._/ é-]|a{30}){0,8}`)
	rapid.Check(t, func(rt *rapid.T) {
		var paths []string
		ids := rapid.SliceOfN(id, 2, 12).Draw(rt, "ids")
		for i, id := range ids {
			paths = append(paths, fmt.Sprintf("/p%d: {get: {operationId: '%s'}}", i, id))
		}
		all, fewer := listToolNames(t, strings.Join(paths, ","), nil), listToolNames(t, strings.Join(paths[1:], ","), nil)
		for i, name := range all {
			if !toolName.MatchString(name) || slices.Index(all, name) != i {
				rt.Fatalf("%q in %q", name, all)
			}
			if i > 0 && strings.Count(ids[i], "a") > 60 && fewer[i-1] != name {
				rt.Fatalf("%s became %s", fewer[i-1], name)
			}
		}
	})
}

func TestArgumentNames(t *testing.T) {
	parameters := func(array ...string) (yaml string) {
		for _, p := range array {
			location, name, _ := strings.Cut(p, " ")
			yaml += "{in: " + location + ", name: '" + name + "', schema: {}},"
		}
		return yaml
	}
	const keyed = "components: {securitySchemes: {k: {type: apiKey, in: header, name: X-Key}, other: {type: http, scheme: basic}}}\n"
	for _, c := range []struct {
		spec     testSpec
		expected string
	}{
		{testSpec{parameters: parameters("query $top", "query ids[]", "query f[a][b]", "query n<=", "query n>", "query a.b")}, "top ids f_a_b n_lte n_gt a.b"},
		{testSpec{parameters: parameters("query $top", "query top")}, "query_top top"},
		{testSpec{route: "GET /{id}", parameters: parameters("path id", "query id", "query path_id")}, "path_id_kwyo query_id path_id"},
		{testSpec{parameters: parameters("query body", "query a"), body: "{type: array}"}, "query_body a body"},
		{testSpec{parameters: parameters("query _jq"), body: "{properties: {b: {readOnly: true}, c: {}}}"}, "query__jq c"},
		{testSpec{parameters: parameters("query 名", "query "+strings.Repeat("long_", 13))}, "arg_x6xz " + strings.Repeat("long_", 11) + "j1g8"},
		{testSpec{parameters: parameters("header accept", "header Content-Type", "header Authorization", "header Host", "header X-Org", "header a b", "query accept")}, "accept"},
		{testSpec{parameters: parameters("header x-key", "query X-Key"), root: keyed}, "X-Key"},
		{testSpec{parameters: parameters("header x-key"), root: keyed + "security: [{other: []}]"}, "x-key"},
		{testSpec{parameters: "{name: a, in: query, schema: {}, x-mcp: {name: b}}, {name: c, in: query, schema: {}, x-mcp: {hidden: true}}"}, "b"},
		{testSpec{body: "{allOf: [{properties: {a: {}}}, {properties: {b: {}}, required: [c]}]}"}, "a b c"},
		{testSpec{body: "{anyOf: [" + record + ", {type: 'null'}]}"}, "a b"},
		{testSpec{body: "{properties: {a: {}, b: {}}, oneOf: [{required: [a]}, {required: [b]}]}"}, "a b"},
		{testSpec{body: "{properties: {a: {}}, oneOf: [{properties: {b: {}}}, {properties: {c: {}}}]}"}, "body"},
		{testSpec{body: "{type: object}"}, "body"},
		{testSpec{body: "{type: object, additionalProperties: false}"}, ""},
	} {
		var names []string
		options := &openapi.Options{FixedHeaders: []string{"x-org"}, Local: []openapi.LocalArgument{{Name: "_jq", Schema: []byte("{}")}}}
		for _, argument := range c.spec.loadOperation(t, options).Arguments() {
			names = append(names, argument.Name)
		}
		if strings.Join(names, " ") != c.expected {
			t.Errorf("%s%s: actual %s", c.spec.parameters, c.spec.body, names)
		}
	}
}

func TestNameNeverMovesToAnotherRoute(t *testing.T) {
	routes := []string{"/a", "/b", "/a/{id}", "/a_b", "/a/b", "/a/{b}/"}
	ids := rapid.SampledFrom([]string{"", "x", "x.y", "x_y", "x_a", "x_a_get", "get_a", strings.Repeat("long_", 10)})
	rapid.Check(t, func(rt *rapid.T) {
		var api *openapi.API
		pathByName := map[string]string{}
		for range 4 {
			var paths []string
			for _, path := range rapid.SliceOfNDistinct(rapid.SampledFrom(routes), 1, -1, rapid.ID).Draw(rt, "paths") {
				paths = append(paths, fmt.Sprintf("'%s': {get: {operationId: '%s'}}", path, ids.Draw(rt, "id")))
			}
			api = loadAPI(t, header+"paths: {"+strings.Join(paths, ",")+"}", &openapi.Options{Previous: api})
			for _, o := range api.Operations {
				if path, found := pathByName[o.Name]; found && path != o.Path {
					rt.Fatalf("%s moved from %s to %s", o.Name, path, o.Path)
				}
				pathByName[o.Name] = o.Path
			}
		}
	})
}
