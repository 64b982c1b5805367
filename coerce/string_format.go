package coerce

// formatIntOrString is Kubernetes' format where integer and string differ in meaning, such as port number and name.
const formatIntOrString = "int-or-string"

// nonNumericFormats maps each format that digits do not satisfy to an example of it.
var nonNumericFormats = map[string]string{
	formatIntOrString: "25%",
	"duration":        "PT1H30M",
	"google-duration": "3.5s",
	"google-datetime": "2027-01-02T10:00:00Z",
	"time":            "10:00:00Z",
	"uuid":            "3fa85f64-5717-4562-b3fc-2c963f66afa6",
	"uuid4":           "3fa85f64-5717-4562-b3fc-2c963f66afa6",
	"guid":            "3fa85f64-5717-4562-b3fc-2c963f66afa6",
	"email":           "name@example.com",
	"idn-email":       "name@example.com",
	"uri":             "https://example.com/a",
	"url":             "https://example.com/a",
	"iri":             "https://example.com/a",
	"ipv4":            "192.0.2.1",
	"ipv6":            "2001:db8::1",
	"cidr":            "192.0.2.0/24",
	"json-pointer":    "/a/0",
	"byte":            "aGVsbG8=",
	"base64":          "aGVsbG8=",
}

func isUUIDFormat(format string) bool {
	return format == "uuid" || format == "uuid4" || format == "guid"
}

// findFormatExample returns an example of the format of s if a number or boolean literal cannot satisfy it, and
// otherwise "". A pattern or enum overrides the format.
func (s *compiledSchema) findFormatExample() string {
	if len(s.string.patterns)+len(s.enums) > 0 {
		return ""
	}
	return nonNumericFormats[s.string.format]
}
