package datetime

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/decimal"
)

// Parse errors. Each message completes the sentence "It ...".
var (
	errNotDate    = errors.New("is not a calendar date with a day, a month and a four-digit year")
	errAmbiguous  = errors.New("is ambiguous, because the day and the month are interchangeable")
	errNoSuchDay  = errors.New("specifies a day that does not exist")
	ErrNoSuchTime = errors.New("specifies a time that does not exist")
	errWeekday    = errors.New("specifies a weekday that does not fall on that date")
	ErrZoneName   = errors.New("specifies a time zone whose offset is unknown or ambiguous")
)

// MaxBytes is the maximum length of a date-time string.
const MaxBytes = 100

// A DateTime holds the parts of a date and an optional time in RFC 3339 form.
type DateTime struct {
	Date        string
	TimeOfDay   string // empty if absent
	Zone        string // empty if absent
	UnknownZone bool
}

// dateTimePatterns capture date, hour, minute, second, fraction, am or pm, and zone.
var dateTimePatterns = sync.OnceValue(func() [2]*regexp.Regexp {
	const zone = `\s*([Zz]|[A-Z]{2,5}|(?i:utc|gmt)|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?)?(?: UTC| \([A-Za-z ]+\))?$`
	return [...]*regexp.Regexp{
		regexp.MustCompile(`^(.{6,}?)(?:[Tt]|,?\s+(?:at\s+)?)(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?)?\s*(?:([AaPp])\.?[Mm]\.?)?` + zone),
		regexp.MustCompile(`^(\d{8})[Tt](\d\d)(\d\d)(?:(\d\d)(?:[.,](\d+))?)?()` + zone),
	}
})

// Parse parses an unambiguous date with an optional time.
func Parse(text string) (parsed DateTime, err error) {
	if len(text) > MaxBytes {
		return parsed, errNotDate
	}
	if parsed.Date, err = parseDate(text); !errors.Is(err, errNotDate) {
		return parsed, err
	}
	for _, syntax := range dateTimePatterns() {
		part := syntax.FindStringSubmatch(text)
		if part == nil || part[3] == "" && part[6] == "" { // an hour needs minutes or am/pm
			continue
		}
		if parsed.Date, err = parseDate(part[1]); err != nil {
			return parsed, err
		}
		if parsed.TimeOfDay, err = parseTimeOfDay(part[2], part[3], part[4], part[5], strings.ToLower(part[6])); err != nil {
			return parsed, err
		}
		parsed.Zone, parsed.UnknownZone = parseZone(part[7], strings.ContainsFunc(part[1], unicode.IsLetter))
		return parsed, nil
	}
	return parsed, errNotDate
}

func parseTimeOfDay(hours, minutes, seconds, fraction, meridiem string) (string, error) {
	hour, minute, second := parseDigits(hours), parseDigits(minutes), parseDigits(seconds)
	if hour > 23 || minute > 59 || second > 60 || meridiem != "" && (hour < 1 || hour > 12) {
		return "", ErrNoSuchTime
	}
	switch meridiem {
	case "a":
		hour %= 12
	case "p":
		hour = hour%12 + 12
	}
	timeOfDay := fmt.Sprintf("%02d:%02d:%02d", hour, minute, second)
	if fraction != "" {
		timeOfDay += "." + fraction
	}
	return timeOfDay, nil
}

// parseZone converts zone to Z or ±hh:mm. A date with a month name may use the US zone names of RFC 1123, except CST
// and CDT, which other countries also use.
func parseZone(zone string, hasMonthName bool) (offset string, unknown bool) {
	switch zone = strings.ToUpper(zone); zone {
	case "":
		return "", false
	case "Z", "UT", "UTC", "GMT":
		return "Z", false
	}
	sign := strings.IndexAny(zone, "+-")
	if sign < 0 {
		offset = map[string]string{"EDT": "-04:00", "EST": "-05:00", "MDT": "-06:00", "MST": "-07:00", "PDT": "-07:00", "PST": "-08:00"}[zone]
		return offset, offset == "" || !hasMonthName
	}
	digits := strings.ReplaceAll(zone[sign+1:], ":", "")
	if len(digits) <= 2 {
		digits += "00"
	}
	return fmt.Sprintf("%c%02d:%02d", zone[sign], parseDigits(digits)/100, parseDigits(digits)%100), false
}

// dateTokens holds the tokens of a date, by category.
type dateTokens struct {
	numbers []string
	month   int // 0 if there is no month name
	weekday int // 1 for Sunday; 0 if there is no weekday name
}

func parseDate(text string) (string, error) {
	tokens, ok := tokenizeDate(text)
	if !ok {
		return "", errNotDate
	}
	year, month, day, err := tokens.resolveDate()
	switch {
	case err != nil:
		return "", err
	case !isExistingDay(year, month, day):
		return "", errNoSuchDay
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if tokens.weekday != 0 && tokens.weekday != int(date.Weekday())+1 {
		return "", errWeekday
	}
	return date.Format(time.DateOnly), nil
}

func tokenizeDate(text string) (d dateTokens, ok bool) {
	if strings.HasPrefix(text, "-") {
		return d, false
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" ,./-", r) }) {
		digits, suffix := decimal.CutDigits([]byte(word))
		if len(digits) > 0 && (len(suffix) == 0 || len(digits) <= 2 && slices.Contains([]string{"st", "nd", "rd", "th"}, string(suffix))) {
			d.numbers = append(d.numbers, string(digits))
			continue
		}
		month := findNameIndex(word, 12, func(i int) string { return time.Month(i + 1).String() })
		weekday := findNameIndex(word, 7, func(i int) string { return time.Weekday(i).String() })
		if month*d.month != 0 || weekday*d.weekday != 0 || month+weekday == 0 && word != "of" && word != "the" {
			return d, false
		}
		d.month, d.weekday = cmp.Or(d.month, month), cmp.Or(d.weekday, weekday)
	}
	return d, true
}

// findNameIndex returns the 1-based index of the name that word equals or abbreviates, or 0.
func findNameIndex(word string, count int, name func(int) string) int {
	for i := range count {
		if full := name(i); len(word) >= 3 && len(word) <= len(full) && strings.EqualFold(word, full[:len(word)]) {
			return i + 1
		}
	}
	return 0
}

func (d dateTokens) resolveDate() (year, month, day int, err error) {
	n := d.numbers
	lengths := make([]int, len(n))
	for i, digits := range n {
		lengths[i] = max(len(digits), 2)
	}
	matches := func(hasMonthName bool, expected ...int) bool {
		return hasMonthName == (d.month != 0) && slices.Equal(lengths, expected)
	}
	switch {
	case matches(true, 2, 4):
		return parseDigits(n[1]), d.month, parseDigits(n[0]), nil
	case matches(true, 4, 2):
		return parseDigits(n[0]), d.month, parseDigits(n[1]), nil
	case matches(false, 4, 2, 2):
		return parseDigits(n[0]), parseDigits(n[1]), parseDigits(n[2]), nil
	case matches(false, 8) && n[0] >= "19" && n[0] < "22": // other prefixes are more likely a day
		return parseDigits(n[0][:4]), parseDigits(n[0][4:6]), parseDigits(n[0][6:]), nil
	case !matches(false, 2, 2, 4):
		return 0, 0, 0, errNotDate
	}
	month, day = min(parseDigits(n[0]), parseDigits(n[1])), max(parseDigits(n[0]), parseDigits(n[1]))
	if month > 0 && month < day && day <= 12 {
		return 0, 0, 0, errAmbiguous
	}
	return parseDigits(n[2]), month, day, nil
}

// parseDigits returns 0 for "".
func parseDigits(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
