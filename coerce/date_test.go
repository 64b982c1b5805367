package coerce_test

import "testing"

func TestDate(t *testing.T) {
	const schema = `{"type":"string","format":"date"}`
	for _, input := range []string{
		"2031/3/14", "2031.03.14", "2031-3-14", "20310314", " 2031-03-14 ", `"2031-03-14"`,
		"March 14, 2031", "mar 14 2031", "14 March 2031", "14-Mar-2031", "Mar. 14th, 2031", "the 14th of March 2031",
		"2031 March 14", "Friday, March 14, 2031", "14/03/2031", "3/14/2031", "14.3.2031", "03-14-2031",
		"2031-03-14T00:00:00.000Z", "2031-03-14T23:59:00-11:00", "2031-03-14T00:30:00+14:00", "2031-03-14 09:00",
		"Fri, 14 Mar 2031 23:00:00 CET", "March 14, 2031 at 5 pm",
	} {
		assertValues(t, schema, repairCase{quoteJSON(input), `"2031-03-14"`})
	}
	for _, input := range []string{
		"03/04/2031", "3.4.2031", "03/04/2031 10:00", "2031-02-29", "2100-02-29", "2031-04-31", "2031-14-03", "2031-00-10", "13/13/2031",
		"14/03/31", "March 14", "March 2031", "2031-03", "2031", "14032031", "tomorrow", "next Friday", "Monday, March 14, 2031",
		"March April 14 2031", "1931212800", "-2031-03-14", "2031-03-14T25:00:00Z", "2031-03-14 or later", "",
	} {
		assertValues(t, schema, repairCase{quoteJSON(input), rejected})
	}
	assertValues(t, schema, repairCase{`"2032-02-29"`, unchanged}, repairCase{`"2000-02-29"`, unchanged}, repairCase{`"4/4/2031"`, `"2031-04-04"`},
		repairCase{`"Sept 1, 2031"`, `"2031-09-01"`}, repairCase{`20310314`, `"2031-03-14"`}, repairCase{`1931212800`, rejected}, repairCase{`true`, rejected})
}

func TestDateTime(t *testing.T) {
	const schema = `{"type":"string","format":"date-time"}`
	for input, expected := range map[string]string{
		"2031-03-14 09:30:05Z":                    "2031-03-14T09:30:05Z",
		"2031-03-14T09:30Z":                       "2031-03-14T09:30:00Z",
		"2031-03-14T09:30":                        "2031-03-14T09:30:00",
		"2031-03-14 9:30":                         "2031-03-14T09:30:00",
		"2031-03-14T09:30:05+0530":                "2031-03-14T09:30:05+05:30",
		"2031-03-14 09:30:05.1234567890 -08":      "2031-03-14T09:30:05.1234567890-08:00",
		"2031-03-14 09:30:05 UTC":                 "2031-03-14T09:30:05Z",
		"2031-03-14 09:30:05 +0000 UTC":           "2031-03-14T09:30:05+00:00",
		"20310314T093005Z":                        "2031-03-14T09:30:05Z",
		"Fri, 14 Mar 2031 09:30:05 GMT":           "2031-03-14T09:30:05Z",
		"Fri, 14 Mar 2031 09:30:05 -0700":         "2031-03-14T09:30:05-07:00",
		"Fri, 14 Mar 2031 09:30:05 EST":           "2031-03-14T09:30:05-05:00",
		"Fri Mar 14 2031 09:30:05 GMT+0100 (CET)": "2031-03-14T09:30:05+01:00",
		"March 14, 2031 12:15 AM":                 "2031-03-14T00:15:00",
		"March 14, 2031, 12:15 p.m.":              "2031-03-14T12:15:00",
		"14/03/2031 5pm":                          "2031-03-14T17:00:00",
		"2031-03-14":                              "2031-03-14T00:00:00Z",
		"14 March 2031":                           "2031-03-14T00:00:00Z",
	} {
		assertValues(t, schema, repairCase{quoteJSON(input), quoteJSON(expected)})
	}
	for _, input := range []string{
		"1931212800", "1931212800000", "now", "09:30", "03/04/2031 09:30", "2031-02-30T09:30:00Z", "2031-03-14T24:00:00Z",
		"2031-03-14T09:60:00Z", "2031-03-14T09:30:60Z", "2031-03-14T09:30:00+25:00", "2031-03-14 13:00 pm", "2031-03-14 9",
		"Fri, 14 Mar 2031 09:30:05 CST", "2031-03-14 09:30 IST", "2031-03-14T09:30:00.Z",
	} {
		assertValues(t, schema, repairCase{quoteJSON(input), rejected})
	}
	assertValues(t, schema, repairCase{`"2031-03-14T09:30:05.5-00:00"`, unchanged}, repairCase{`"2031-03-14t09:30:05z"`, unchanged}, repairCase{`"2031-03-14T09:30:05"`, unchanged},
		repairCase{`"1998-12-31T15:59:60-08:00"`, unchanged}, repairCase{`1931212800`, rejected}, repairCase{`20310314`, rejected})
}

func TestPatternOrEnumOverridesDateFormat(t *testing.T) {
	assertValues(t, `{"type":"string","format":"date","pattern":"^\\d\\d/\\d\\d/\\d{4}$"}`, repairCase{`"03/04/2031"`, unchanged}, repairCase{`"March 4, 2031"`, rejected})
	assertValues(t, `{"type":"string","format":"date","pattern":"^\\d{8}$"}`, repairCase{`20310314`, `"20310314"`})
	assertValues(t, `{"type":"string","format":"date","pattern":"^\\d{4}-\\d\\d-\\d\\d$"}`, repairCase{`"2031/3/4"`, `"2031-03-04"`})
	assertValues(t, `{"type":"string","format":"date-time","enum":["latest","2031-03-14"]}`, repairCase{`"latest"`, unchanged}, repairCase{`"2031-03-14"`, unchanged})
	assertValues(t, `{"allOf":[{"format":"date"},{"pattern":"^\\d{8}$"}]}`, repairCase{`"20310314"`, unchanged})
	assertValues(t, `{"anyOf":[{"type":"string","format":"date"},{"type":"string","format":"date-time"}]}`,
		repairCase{`"2031-03-14"`, unchanged}, repairCase{`"2031-03-14T09:30:00Z"`, unchanged}, repairCase{`"March 14, 2031"`, rejected})
}
