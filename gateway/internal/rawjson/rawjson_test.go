package rawjson

import (
	"fmt"
	"slices"
	"testing"
)

func TestLookupAndIteration(t *testing.T) {
	const object = ` {"\u0061": {"n": 1.10}, "a": 2, "list": [ "x\ty" , 9007199254740993 ], "truncated": [`
	array := slices.Collect(IterateItems(LookupPath([]byte(object), "list")))
	for _, tc := range []struct{ actual, expected string }{
		{string(LookupPath([]byte(object), "a", "n")), "1.10"},
		{string(LookupPath([]byte(object), "a", "n", "deeper")), ""},
		{string(LookupPath([]byte(object), "truncated")), ""},
		{fmt.Sprint(array), `["x\ty" 9007199254740993]`},
		{DecodeString(array[0]), "x\ty"},
		{DecodeString(array[1]), ""},
		{DecodeString([]byte("\"\xff\"")), "\uFFFD"},
		{fmt.Sprint(slices.Collect(IterateItems([]byte(object))), ParseObject([]byte(`["a",1]`))), "[] []"},
	} {
		if tc.actual != tc.expected {
			t.Errorf("got %q, expected %q", tc.actual, tc.expected)
		}
	}
}

func TestEditsPreserveOriginalAndOtherProperties(t *testing.T) {
	o := ParseObject([]byte(`{"\u0061": 1.0, "b": {"c": 1, "d": 2}, "e": [ ]}`))
	one, two := o.WithProperty("f", []byte("1")), o.WithProperty("f", []byte("2"))
	for expected, actual := range map[string]Object{
		`{"\u0061":"x","e":[ ]}`:   o.WithProperty("a", QuoteString("x")).WithoutProperties("b"),
		`{"b":{"d":2}}`:            o.SelectProperties("b").EditProperty("b", func(b Object) Object { return b.WithoutProperties("c") }),
		`{"\u0061":1.0,"z":[1,2]}`: o.SelectProperties("a").WithDefault("a", nil).WithDefault("z", EncodeArray([]byte("1"), []byte("2"))),
		`{"f":1}`:                  one.SelectProperties("f"),
		`{"f":2}`:                  two.SelectProperties("f"),
		`{"\u0061":1.0,"b":{"c": 1, "d": 2},"e":[ ]}`: o,
	} {
		if string(actual.EncodeJSON()) != expected {
			t.Errorf("got %s, expected %s", actual.EncodeJSON(), expected)
		}
	}
}
