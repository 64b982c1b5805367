package engine

import (
	"fmt"
	"strings"
	"testing"
)

func TestLazyObjectsBehaveLikeOrdinaryOnes(t *testing.T) {
	var manyProperties strings.Builder
	for i := range 2 * maxUnindexedProperties {
		fmt.Fprintf(&manyProperties, `"k%d":%d,`, i, i)
	}
	const properties = `"b":1,"10":2,"9":3,"09":4,"b":5,"__proto__":{"x":1},"\u00e9":"\ud83d\ude00\n","n":null,"big":-9007199254740993,"rows":[{"a":1e2},[],{},true]`
	for _, code := range []string{
		`return [row, Object.keys(row), Object.entries(row), {...row}, structuredClone(row), JSON.stringify(row), String(row)]`,
		`return [row.x, row.é, row[9], row.n, "n" in row, "z" in row, Object.hasOwn(row, "b"), row.hasOwnProperty("toString"), row instanceof Object]`,
		`delete row.b; delete row.z; const isDeleted = !("b" in row); row.b = 6; row.z = undefined; row[1] = 0; return [isDeleted, row, Object.keys(row)]`,
		`row.rows[0].a++; row.rows.push(1); const {b, ...rest} = Object.assign(row, {c: 1}); return [rest, row.rows === row.rows, new Set([row, row]).size]`,
		`const names = []; for (const name in row) names.push(name); return names`,
	} {
		for _, body := range []string{"{" + properties + "}", "{" + manyProperties.String() + properties + "}"} {
			code := "const row = await api.get();" + code
			expected, expectedErr := RunScript(code, &fixedHost{body: []byte(body)})
			actual, err := RunScript(code, &fixedHost{body: []byte(body + strings.Repeat(" ", minLazyBytes))})
			if err != nil || expectedErr != nil || string(actual) != string(expected) {
				t.Errorf("%s\ngot %s, %v\nexpected %s, %v", code, actual, err, expected, expectedErr)
			}
		}
	}
}
