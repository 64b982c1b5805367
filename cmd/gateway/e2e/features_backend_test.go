//go:build e2e && peers && linux

package e2e

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/oauth2-proxy/mockoidc"
	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"
)

// orderFormat is an item format of 500 bytes.
var orderFormat = `{"id":%d,"customer":{"region":"north","name":"` + strings.Repeat("Renée ", 12) + `"},"entries":` +
	formatArray(typedEntry, 3) + `,"comment":"` + strings.Repeat("by rail ", 22) + `"}`

// startFeatureAPI is [startWarehouseAPI] with the operations that [writeFeatureSpec] adds.
func startFeatureAPI(t *testing.T) *warehouseAPI {
	api := startWarehouseAPI(t)
	handleRoute := func(path string, respond func(w http.ResponseWriter, size, page int)) {
		api.extraRoutes.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			size, _ := strconv.Atoi(r.FormValue("size")) // a missing value gives a result that fails verification
			page, _ := strconv.Atoi(r.FormValue("page"))
			respond(w, size, page)
		})
	}
	handleRoute("/products", func(w http.ResponseWriter, size, _ int) { writeProducts(w, formatArray(productFormat, size)) })
	handleRoute("/orders", func(w http.ResponseWriter, size, _ int) { writeProducts(w, formatArray(orderFormat, size)) })
	handleRoute("/manual", func(w http.ResponseWriter, size, _ int) {
		writeBody(w, "application/pdf", strings.Repeat("\x00", size))
	})
	handleRoute("/shelves", func(w http.ResponseWriter, pageCount, page int) {
		if page < pageCount {
			w.Header().Set("Link", fmt.Sprintf(`</shelves?size=%d&page=%d>; rel="next"`, pageCount, page+1))
		}
		writeProducts(w, formatArray(fmt.Sprintf(`{"id":"S-%d-%%d"}`, page), 20))
	})
	return api
}

// writeFeatureSpec writes the spec of [startFeatureAPI], plus the workload's generated operations update_0, update_1 and so on.
func writeFeatureSpec(t *testing.T, workload featureWorkload) string {
	const readFormat = `"/%s":{"get":{"operationId":"get_%[1]s","parameters":[{"name":"size","in":"query","schema":{"type":"integer"}}%s],
		"responses":{"200":{"description":"OK","content":{%s}}}}},`
	const pageParameter = `,{"name":"page","in":"query","schema":{"type":"integer"}}`
	const productContent = `"application/json":{"schema":{"type":"object","properties":{"status":{"type":"string"},"products":{"type":"array",
		"items":{"type":"object","properties":{"code":{"type":"string"},"units":{"type":"integer"},"cost":{"type":"number"}}}}}}}`
	const updateFormat = `"/records%d/{id}":{"put":{"operationId":"update_%[1]d","summary":"Update a record of kind %[1]d",
		"parameters":[{"name":"id","in":"path","required":true,"schema":{"type":"integer"}}],"responses":{"204":{"description":"OK"}},
		"requestBody":{"content":{"application/json":{"schema":{"type":"object","properties":{%s}}}}}}},`
	const propertyFormat = `"limit_%d":{"type":"object","description":"The limit of one shelf.","properties":{
		"units":{"type":"integer","minimum":1,"description":"The number of units."},"unit":{"type":"string","enum":["box","pallet"]}}}`

	var paths strings.Builder
	fmt.Fprintf(&paths, readFormat, "products", "", productContent)
	fmt.Fprintf(&paths, readFormat, "orders", "", `"application/json":{}`)
	fmt.Fprintf(&paths, readFormat, "manual", "", `"application/pdf":{}`)
	fmt.Fprintf(&paths, readFormat, "shelves", pageParameter, `"application/json":{}`)
	properties := strings.Trim(formatArray(propertyFormat, workload.propertyCount), "[]")
	for index := range workload.operationCount {
		fmt.Fprintf(&paths, updateFormat, index, properties)
	}
	spec, err := os.ReadFile("testdata/peers/openapi.json")
	if err != nil {
		t.Fatal(err)
	}
	return writeTempFile(t, "openapi.json", strings.Replace(string(spec), `"paths": {`, `"paths": {`+paths.String(), 1))
}

// addOAuthProxy starts a provider, and makes the client of server sign in as a user with groupCount groups.
func addOAuthProxy(t *testing.T, server *serverCommand, groupCount int) {
	provider, err := mockoidc.Run()
	server.requireSuccess(t, err)
	t.Cleanup(func() { _ = provider.Shutdown() })
	provider.QueueUser(&mockoidc.MockUser{Subject: "ann", Groups: strings.Split(strings.Trim(formatArray("warehouse-team-%d", groupCount), "[]"), ",")})
	server.args = append(server.args, "--oauth-proxy", "--public-url", "http://127.0.0.1:{port}/mcp")
	server.environment = []string{
		"GATEWAY_AUTH_BEARER_CLIENT_ID=" + provider.ClientID, "GATEWAY_AUTH_BEARER_CLIENT_SECRET=" + provider.ClientSecret,
		"GATEWAY_AUTH_BEARER_AUTHORIZATION_URL=" + provider.AuthorizationEndpoint(), "GATEWAY_AUTH_BEARER_TOKEN_URL=" + provider.TokenEndpoint(),
		"GATEWAY_AUTH_BEARER_SCOPES=openid groups", "GATEWAY_SEAL_KEYS=" + generateSealKey(),
	}
	server.getToken = signInAtProxy
}

// signInAtProxy registers a client at the OAuth proxy, approves the consent page, and returns the access token.
func signInAtProxy(t *testing.T, origin string) string {
	const redirectURI = "http://127.0.0.1/never-fetched"
	registration := requireHTTPStatus(t, http.StatusCreated, origin+"/oauth/register", `{"redirect_uris":["`+redirectURI+`"]}`)
	config, verifier := oauth2.Config{
		ClientID: gjson.Get(registration.body, "client_id").String(), RedirectURL: redirectURI,
		Endpoint: oauth2.Endpoint{AuthURL: origin + "/oauth/authorize", TokenURL: origin + "/oauth/token"},
	}, oauth2.GenerateVerifier()
	var code string
	cookies, _ := cookiejar.New(nil) // never fails
	browser := &http.Client{Jar: cookies, CheckRedirect: func(r *http.Request, _ []*http.Request) error {
		if !strings.HasPrefix(r.URL.String(), redirectURI) {
			return nil
		}
		code = r.FormValue("code")
		return http.ErrUseLastResponse
	}}
	page, err := sendHTTP(t.Context(), browser, config.AuthCodeURL("state", oauth2.S256ChallengeOption(verifier)), "")
	field := regexp.MustCompile(`name="request" value="([^"]+)"`).FindStringSubmatch(page.body)
	if field == nil {
		t.Fatalf("expected the consent page, received %s, %v", page.body, err)
	}
	form := url.Values{"request": {field[1]}, "decision": {"allow"}}
	if page, err = sendHTTP(t.Context(), browser, origin+"/oauth/consent", form.Encode(), "Content-Type", "application/x-www-form-urlencoded"); code == "" {
		t.Fatalf("expected a redirect with a code, received %s, %v", page.body, err)
	}
	token, err := config.Exchange(t.Context(), code, oauth2.VerifierOption(verifier))
	if err != nil {
		t.Fatal(err)
	}
	return token.AccessToken
}
