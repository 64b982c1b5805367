package backend

import (
	"os"
	"testing"
)

const awsSessionToken = "FwoGZXIvYXdzEB0aDK3f9a1c77e0b24d58"

func setStaticAWSEnvironment(t *testing.T, region string) {
	for name, value := range (envMap{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_PROFILE": "",
		"AWS_ACCESS_KEY_ID": "AKID", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_SESSION_TOKEN": awsSessionToken,
		"AWS_REGION": region, "AWS_DEFAULT_REGION": "",
	}) {
		t.Setenv(name, value)
	}
}

func TestSignatureStaysOnTheTrustedOrigin(t *testing.T) {
	setStaticAWSEnvironment(t, "eu-west-1")
	other := newServer(t, respondWith(403, "token "+awsSessionToken))
	api := newServer(t, respondWith(307, "", "Location", other.URL))
	response := mustCallOperation(t, testSetup{config: Config{AWSSigV4: "sqs", AllowRedirects: []string{other.URL}}}.newBinding(t, api.URL), "POST")
	assertContains(t, api.assertCountAndGetLastRequest(t, 1).header, "AWS4-HMAC-SHA256 Credential=AKID/", "/eu-west-1/sqs/aws4_request", awsSessionToken)
	assertNotContains(t, other.assertCountAndGetLastRequest(t, 1).header, "AWS4", awsSessionToken)
	assertEqual(t, "body", string(response.Body), "token REDACTED")
}

func TestSigningWithoutARegionSendsNothing(t *testing.T) {
	setStaticAWSEnvironment(t, "")
	api := newServer(t)
	_, err := callOperation(t.Context(), testSetup{config: Config{AWSSigV4: "s3"}}.newBinding(t, api.URL), "POST")
	assertContains(t, err, "AWS_REGION", "Nothing was sent")
	api.assertCountAndGetLastRequest(t, 0)
}
