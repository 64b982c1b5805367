package seal

import (
	"encoding/base64"
	"errors"
	"strings"
	"testing"
	"time"
)

var (
	oldKey = base64.StdEncoding.EncodeToString([]byte(strings.Repeat("\xfb", keyBytes)))
	newKey = base64.RawURLEncoding.EncodeToString([]byte(strings.Repeat("\xff", keyBytes)))
)

func newTestSealer(t *testing.T, keyList string) *Sealer {
	t.Helper()
	s, err := New(keyList)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestOpen(t *testing.T) {
	tests := map[string]struct {
		sealKeys, openKeys, purpose, suffix string
		expiresAt                           time.Time
		expected                            error
	}{
		"no expiry":       {sealKeys: oldKey, openKeys: oldKey, purpose: "test"},
		"before expiry":   {sealKeys: oldKey, openKeys: oldKey, purpose: "test", expiresAt: time.Now().Add(time.Hour)},
		"after expiry":    {sealKeys: oldKey, openKeys: oldKey, purpose: "test", expiresAt: time.Now(), expected: ErrExpired},
		"second key":      {sealKeys: oldKey, openKeys: newKey + ", " + oldKey + "\n", purpose: "test"},
		"first key seals": {sealKeys: newKey + "," + oldKey, openKeys: oldKey, purpose: "test", expected: ErrInvalid},
		"other purpose":   {sealKeys: oldKey, openKeys: oldKey, purpose: "other", expected: ErrInvalid},
		"modified":        {sealKeys: oldKey, openKeys: oldKey, purpose: "test", suffix: "AA", expected: ErrInvalid},
		"random keys":     {purpose: "test", expected: ErrInvalid},
	}
	for name, tt := range tests {
		sealed, err := newTestSealer(t, tt.sealKeys).Seal("test", "value", tt.expiresAt)
		if err != nil {
			t.Fatal(err)
		}
		var actual string
		err = newTestSealer(t, tt.openKeys).Open(tt.purpose, sealed+tt.suffix, &actual)
		if !errors.Is(err, tt.expected) || (actual == "value") != (tt.expected == nil) {
			t.Errorf("%s: value %q, error %v, expected error %v", name, actual, err, tt.expected)
		}
	}
}

func TestNewRejectsInvalidKeyWithoutPrintingIt(t *testing.T) {
	for _, key := range []string{"c2hvcnQ=", "not*base64", oldKey + oldKey} {
		if _, err := New(oldKey + "," + key); err == nil || !strings.Contains(err.Error(), "key 2 of") || strings.Contains(err.Error(), key) {
			t.Errorf("key %q: error %v", key, err)
		}
	}
}

// FuzzOpen replaces a part of a sealed value. It must then be rejected, or open to the original value.
func FuzzOpen(f *testing.F) {
	sealer, _ := New(oldKey)
	sealed, err := sealer.Seal("test", "value", time.Time{})
	if err != nil {
		f.Fatal(err)
	}
	f.Add(uint8(0), uint8(0), "")
	f.Add(uint8(0), uint8(255), "e30....")
	f.Add(uint8(41), uint8(16), "AA")
	f.Fuzz(func(t *testing.T, offset, length uint8, replacement string) {
		start := min(int(offset), len(sealed))
		modified := sealed[:start] + replacement + sealed[min(start+int(length), len(sealed)):]
		var actual string
		if err := sealer.Open("test", modified, &actual); (err != nil || actual != "value") && (!errors.Is(err, ErrInvalid) || modified == sealed) {
			t.Fatalf("%q: got %q, %v", modified, actual, err)
		}
	})
}
