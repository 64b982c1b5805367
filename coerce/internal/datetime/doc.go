// Package datetime validates RFC 3339 dates and times, and parses other unambiguous layouts.
package datetime
