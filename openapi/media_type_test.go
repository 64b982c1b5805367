package openapi

import "testing"

func TestIsJSONMediaType(t *testing.T) {
	for mediaType, expected := range map[string]bool{
		"application/json": true, "Application/JSON; charset=utf-8": true, "text/json": true, "json": true,
		"application/problem+json": true, "text/x-json": true, "application/x-amz-json-1.1": true,
		"": false, "application/x-ndjson": false, "application/json-seq": false, "text/plain; format=json": false,
	} {
		if actual := IsJSONMediaType(mediaType); actual != expected {
			t.Errorf("IsJSONMediaType(%q) = %t, expected %t", mediaType, actual, expected)
		}
	}
}
