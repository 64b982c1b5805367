package datetime

import (
	"time"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/decimal"
)

// IsDate reports whether text is an RFC 3339 full-date.
func IsDate(text []byte) bool {
	if len(text) != len(time.DateOnly) || text[4] != '-' || text[7] != '-' {
		return false
	}
	century, year := parseTwoDigits(text), parseTwoDigits(text[2:])
	return century < 100 && year < 100 && isExistingDay(100*century+year, parseTwoDigits(text[5:]), parseTwoDigits(text[8:]))
}

func isExistingDay(year, month, day int) bool {
	return month >= 1 && month <= 12 && day >= 1 && day <= 31 &&
		(day <= 28 || time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() == day)
}

// IsDateTime reports whether text is an RFC 3339 date-time. The zone is optional.
func IsDateTime(text []byte) bool {
	if len(text) < len(time.DateTime) || !IsDate(text[:10]) || text[10]|0x20 != 't' || text[16] != ':' {
		return false
	}
	minutes, ok := parseMinutes(text[11:16])
	second, zone := parseTwoDigits(text[17:]), text[19:]
	if len(zone) > 0 && zone[0] == '.' {
		var fraction []byte
		fraction, zone = decimal.CutDigits(zone[1:])
		ok = ok && len(fraction) > 0
	}
	offset, zoneOK := parseOffset(zone)
	const day = 24 * 60
	leapSecond := second == 60 && (minutes-offset+day)%day == day-1
	return ok && zoneOK && (second < 60 || leapSecond)
}

// parseOffset parses "", Z or ±hh:mm as minutes east of UTC.
func parseOffset(zone []byte) (minutes int, ok bool) {
	switch {
	case len(zone) == 0:
		return 0, true
	case zone[0]|0x20 == 'z':
		return 0, len(zone) == 1
	case zone[0] == '+':
		return parseMinutes(zone[1:])
	}
	minutes, ok = parseMinutes(zone[1:])
	return -minutes, ok && zone[0] == '-'
}

// parseMinutes parses hh:mm.
func parseMinutes(text []byte) (minutes int, ok bool) {
	if len(text) != len("hh:mm") || text[2] != ':' {
		return 0, false
	}
	hour, minute := parseTwoDigits(text), parseTwoDigits(text[3:])
	return 60*hour + minute, hour < 24 && minute < 60
}

// parseTwoDigits returns 100 if text does not start with two digits.
func parseTwoDigits(text []byte) int {
	if !decimal.IsDigit(text[0]) || !decimal.IsDigit(text[1]) {
		return 100
	}
	return 10*int(text[0]-'0') + int(text[1]-'0')
}
