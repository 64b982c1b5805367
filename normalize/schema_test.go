package normalize_test

import "testing"

const schemaS = "/components/schemas/S"

func buildSpecWithSchema(version, schema string) string {
	if version == "2.0" {
		return buildSpec(version, "definitions: {A: {type: integer}, S: "+schema+"}")
	}
	return buildSpec(version, "components: {parameters: {P: {name: p, in: query, schema: {type: boolean}}}, schemas: {A: {type: integer}, S: "+schema+"}}")
}

func TestSchemas(t *testing.T) {
	const refA = `{'$ref':'#/components/schemas/A'}`
	tests := []struct{ name, version, schema, expected, diagnostic string }{
		{"exact numbers and order", "3.1.0", `{maximum: 9007199254740993, const: null, minimum: 0.10}`, `{'maximum':9007199254740993,'const':null,'minimum':0.10}`, ""},
		{"property names are not keywords", "3.0.3", `{properties: {nullable: {type: boolean}, $ref: {}, x-a: {nullable: true, type: string}}}`, `{'properties':{'nullable':{'type':'boolean'},'$ref':{},'x-a':{'type':['string','null']}}}`, ""},
		{"example data is not a schema", "3.0.3", `{example: {$ref: gone, nullable: true}}`, `{'examples':[{'$ref':'gone','nullable':true}]}`, ""},
		{"nullable enum", "3.0.3", `{type: string, enum: [a], nullable: true}`, `{'type':['string','null'],'enum':['a',null]}`, ""},
		{"nullable allOf", "3.0.3", `{description: d, allOf: [{$ref: '#/components/schemas/A'}], nullable: true}`, `{'anyOf':[{'allOf':[` + refA + `]},{'type':'null'}],'description':'d'}`, ""},
		{"nullable in allOf", "3.0.3", `{allOf: [{$ref: '#/components/schemas/A'}, {nullable: true}]}`, `{'anyOf':[{'allOf':[` + refA + `,{}]},{'type':'null'}]}`, ""},
		{"nullable part of allOf", "3.0.3", `{allOf: [{type: string, nullable: true}]}`, `{'allOf':[{'type':['string','null']}]}`, ""},
		{"unquoted null branch", "3.1.0", `{anyOf: [{type: integer}, {type: null}], not: {type: null}}`, `{'anyOf':[{'type':'integer'},{'type':'null'}],'not':{}}`, "is read as"},
		{"nullable reference", "3.0.3", `{$ref: '#/components/schemas/A', nullable: true}`, `{'anyOf':[` + refA + `,{'type':'null'}]}`, ""},
		{"nullable union", "3.0.3", `{oneOf: [{type: string}], nullable: "true"}`, `{'oneOf':[{'type':'string'},{'type':'null'}]}`, ""},
		{"bare nullable branch", "3.0.3", `{anyOf: [{$ref: '#/components/schemas/A'}, {nullable: true}]}`, `{'anyOf':[` + refA + `,{'type':'null'}]}`, ""},
		{"only a nullable branch", "3.0.3", `{anyOf: [{nullable: true}]}`, `{'anyOf':[{}]}`, ""},
		{"x-nullable", "2.0", `{type: string, x-nullable: true}`, `{'type':['string','null']}`, ""},
		{"boolean exclusive bounds", "3.0.3", `{minimum: 0, exclusiveMinimum: true, maximum: 5, exclusiveMaximum: false}`, `{'exclusiveMinimum':0,'maximum':5}`, ""},
		{"quoted bounds", "3.0.3", `{maximum: "50", maxLength: "3", uniqueItems: "true"}`, `{'maximum':50,'maxLength':3,'uniqueItems':true}`, `:2: repaired: "maximum"`},
		{"impossible bounds", "3.0.3", `{maximum: .inf, minLength: -1, multipleOf: 0}`, `{}`, "ignored"},
		{"boolean required", "3.0.3", `{required: [b, b], properties: {a: {required: true}, c: {required: false}}}`, `{'required':['b','a'],'properties':{'a':{},'c':{}}}`, "as a boolean"},
		{"required among properties", "3.0.3", `{properties: {a: {}, required: [a]}}`, `{'properties':{'a':{}},'required':['a']}`, "enclosing schema"},
		{"enum of numbers for strings", "3.1.0", `{type: string, enum: [1, 1.0, 007, +1, True, "1"]}`, `{'type':'string','enum':['1','1.0','007','+1','True']}`, "values are converted"},
		{"enum of strings for numbers", "3.1.0", `{type: integer, enum: ["1", 2]}`, `{'type':'integer','enum':[1,2]}`, "values are converted"},
		{"enum beyond its type", "3.1.0", `{type: integer, enum: [a]}`, `{'enum':['a']}`, "dropped"},
		{"enum with null", "3.0.3", `{type: string, enum: [a, null]}`, `{'type':['string','null'],'enum':['a',null]}`, "values are converted"},
		{"enum on an array", "3.0.3", `{type: array, enum: [a], items: {type: string}}`, `{'type':'array','items':{'type':'string','enum':['a']}}`, "its items"},
		{"empty arrays", "3.0.3", `{enum: [], oneOf: []}`, `{}`, "empty array"},
		{"const", "3.1.0", `{type: string, const: 1}`, `{'type':'string','const':'1'}`, "const has"},
		{"wrong default", "3.0.3", `{type: integer, default: none}`, `{'type':'integer'}`, "the default"},
		{"quoted default", "3.0.3", `{type: boolean, default: "false"}`, `{'type':'boolean','default':false}`, "the default"},
		{"type names", "3.1.0", `{type: [Int, long, null]}`, `{'type':['integer','null']}`, `"Int"`},
		{"unknown type", "3.0.3", `{type: Money}`, `{}`, "unknown"},
		{"file", "2.0", `{type: file}`, `{'type':'string','format':'binary'}`, ""},
		{"bare type", "3.0.3", `{properties: {a: string, b: null}}`, `{'properties':{'a':{'type':'string'},'b':{}}}`, "bare type"},
		{"tuple", "3.0.3", `{items: [{type: string}, {}], additionalItems: false}`, `{'prefixItems':[{'type':'string'},{}],'items':false}`, ""},
		{"items as an array of one", "3.0.3", `{items: [{type: string}]}`, `{'items':{'type':'string'}}`, "every item"},
		{"dependencies", "3.0.3", `{dependencies: {a: [b], c: {required: [d]}}}`, `{'dependentRequired':{'a':['b']},'dependentSchemas':{'c':{'required':['d']}}}`, ""},
		{"pattern in slashes", "3.0.3", `{pattern: /^a$/}`, `{'pattern':'^a$'}`, "slashes"},
		{"pattern with a harmless flag", "3.0.3", `{pattern: /^a$/g}`, `{'pattern':'^a$'}`, "slashes"},
		{"pattern that ignores case", "3.0.3", `{pattern: /^a$/i}`, `{}`, "flags"},
		{"pattern of a path", "3.0.3", `{pattern: /a/i}`, `{'pattern':'/a/i'}`, ""},
		{"pattern escaped twice", "3.0.3", `{pattern: '^\\d+\\.$'}`, `{'pattern':'^\\d+\\.$'}`, "single backslashes"},
		{"pattern with a backslash", "3.0.3", `{pattern: '^C:\\data\\\w+'}`, `{'pattern':'^C:\\\\data\\\\\\w+'}`, ""},
		{"pattern that names a format", "3.0.3", `{pattern: date-time}`, `{'format':'date-time'}`, "as a format"},
		{"layout of a standard date", "3.0.3", `{pattern: YYYY-MM-DD}`, `{'format':'date'}`, "as a format"},
		{"layout of another date", "3.0.3", `{format: date, pattern: dd/MM/yyyy}`, `{'format':'dd/MM/yyyy'}`, "as a format"},
		{"repeated key", "3.0.3", `{type: string, title: t, type: integer}`, `{'type':'integer','title':'t'}`, "twice"},
		{"dangling reference", "3.1.0", `{$ref: '#/components/schemas/Gone', title: t}`, `{'title':'t'}`, "omitted: cannot use"},
		{"reference to the spec", "3.1.0", `{$ref: ''}`, `{}`, "document root"},
		{"root of a schema with an id", "3.1.0", `{$id: s, items: {$ref: '#'}}`, `{'items':{'$ref':'#/components/schemas/S'}}`, ""},
		{"reference to itself", "3.1.0", `{$ref: '#/components/schemas/S'}`, `{}`, "cyclic"},
		{"reference of another version", "3.0.3", `{$ref: '#/definitions/A'}`, refA, "read as"},
		{"bare name", "2.0", `{$ref: A}`, refA, "read as"},
		{"reference to a parameter", "3.0.3", `{$ref: '#/components/parameters/P'}`, `{'allOf':[{'type':'boolean'}]}`, "copied"},
		{"siblings in 3.0", "3.0.3", `{$ref: '#/components/schemas/A', type: string, title: t}`, `{'$ref':'#/components/schemas/A','title':'t'}`, "no effect"},
		{"siblings in 3.1", "3.1.0", `{$ref: '#/components/schemas/A', maximum: 3}`, `{'$ref':'#/components/schemas/A','maximum':3}`, ""},
		{"Swagger discriminator", "2.0", `{discriminator: kind}`, `{'discriminator':{'propertyName':'kind'}}`, ""},
		{"mapping", "3.0.3", `{discriminator: {propertyName: k, mapping: {a: A, b: Gone}}}`, `{'discriminator':{'propertyName':'k','mapping':{'a':'A'}}}`, "not a schema"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			doc := parseSpec(t, buildSpecWithSchema(test.version, test.schema))
			assertJSON(t, getByPointer(doc.Root(), schemaS), test.expected)
			assertDiagnostic(t, doc.Diagnostics(), test.diagnostic)
			assertIdempotent(t, doc)
		})
	}
}

func TestReferenceTargetsAreHoisted(t *testing.T) {
	tests := map[string]string{
		"deep pointer":   `{items: {$ref: '#/components/schemas/S/not'}, not: {const: 7}}`,
		"escaped":        `{items: {$ref: '#/components/schemas/S/properties/a~1b%20c'}, properties: {a/b c: {const: 7}}}`,
		"array index":    `{items: {$ref: '#/components/schemas/S/allOf/0'}, allOf: [{const: 7}]}`,
		"pasted $defs":   `{items: {$ref: '#/$defs/N'}, $defs: {N: {const: 7}}}`,
		"anchor":         `{items: {$ref: '#n'}, not: {$anchor: 'n', const: 7}}`,
		"dynamic anchor": `{items: {$dynamicRef: '#n'}, not: {$dynamicAnchor: 'n', const: 7}}`,
		"within an id":   `{$id: s, items: {$ref: '#/not'}, not: {const: 7}}`,
		"id":             `{$id: 'https://example.invalid/s', items: {$ref: 'n'}, not: {$id: 'n', const: 7}}`,
	}
	for name, schema := range tests {
		t.Run(name, func(t *testing.T) {
			doc := parseSpec(t, buildSpecWithSchema("3.1.0", schema))
			assertJSON(t, doc.Resolve(getByPointer(doc.Root(), schemaS+"/items")), `{'const':7}`)
			assertDiagnostic(t, doc.Diagnostics(), "")
			assertIdempotent(t, doc)
		})
	}
}

func TestInvalidComponentNames(t *testing.T) {
	doc := parseSpec(t, buildSpec("2.0", `definitions: {Page_Pet_: {}, "Page«Pet»": {type: object}, S: {$ref: "#/definitions/Page%C2%ABPet%C2%BB"}}`))
	assertJSON(t, getByPointer(doc.Root(), "/components/schemas"), `{'Page_Pet_':{},'Page_Pet__2':{'type':'object'},'S':{'$ref':'#/components/schemas/Page_Pet__2'}}`)
}
