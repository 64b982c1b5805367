package engine

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
	"github.com/evanw/esbuild/pkg/api"
)

const (
	scriptFileName = "script.ts"
	// integerPrefix turns the digits of a large integer into an identifier during the transform.
	integerPrefix  = "__largeInteger"
	maxSafeInteger = 1<<53 - 1
)

// compileScript returns a program that evaluates to an async function with code as its body.
func compileScript(code string) (*goja.Program, error) {
	code = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(code) // as JavaScript does, also in a template literal
	marked, definitions := markLargeIntegers(removeFraming(code))
	// The prefix has no newline, so line numbers are those of code.
	result := api.Transform("(async function () {"+marked+"\n})", api.TransformOptions{
		Loader: api.LoaderTS, Target: api.ES2022, Define: definitions, TreeShaking: api.TreeShakingFalse,
		Supported:  map[string]bool{"async-generator": false},
		Sourcefile: scriptFileName, Sourcemap: api.SourceMapExternal, SourcesContent: api.SourcesContentExclude,
		LegalComments: api.LegalCommentsNone,
	})
	if len(result.Errors) > 0 {
		return nil, newSyntaxError(result.Errors[0], strings.Count(code, "\n")+1)
	}
	source := strings.ReplaceAll(string(result.Code), integerPrefix, "") + "//# sourceMappingURL=script.map"
	tree, err := goja.Parse(scriptFileName, source, parser.WithSourceMapLoader(func(string) ([]byte, error) { return result.Map, nil }))
	if err != nil {
		return nil, err
	}
	callSoleFunction(tree)
	return goja.CompileAST(tree, false)
}

var getFramingPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\x{FEFF}?(?:#!.*((?s).*)|(\s*)` + "```" + `\w*((?s).*)` + "```" + `\s*)$`)
})

// removeFraming removes a shebang, or a Markdown code fence around code, and keeps the line numbers.
func removeFraming(code string) string {
	return getFramingPattern().ReplaceAllString(code, "$1$2$3")
}

// callSoleFunction makes a script that is only an arrow function, "async () => {...}", return the result of calling it.
// Such a script would otherwise succeed without running anything.
func callSoleFunction(tree *ast.Program) {
	script, isFunction := getSoleExpression(tree.Body).(*ast.FunctionLiteral)
	if !isFunction {
		return
	}
	if arrow, isArrow := getSoleExpression(script.Body.List).(*ast.ArrowFunctionLiteral); isArrow {
		call := &ast.CallExpression{Callee: arrow, LeftParenthesis: arrow.Idx0(), RightParenthesis: arrow.Idx0()}
		script.Body.List[0] = &ast.ReturnStatement{Return: arrow.Idx0(), Argument: call}
	}
}

// getSoleExpression returns nil unless statements is one expression statement.
func getSoleExpression(statements []ast.Statement) ast.Expression {
	if len(statements) == 1 {
		if statement, isExpression := statements[0].(*ast.ExpressionStatement); isExpression {
			return statement.Expression
		}
	}
	return nil
}

func newSyntaxError(problem api.Message, lineCount int) error {
	text := strings.ReplaceAll(problem.Text, integerPrefix, "")
	if problem.Location == nil {
		return fmt.Errorf("SyntaxError: %s", text)
	}
	if problem.Location.Line > lineCount {
		return fmt.Errorf("SyntaxError: unexpected end of the script; a bracket or an expression is incomplete (line %d)", lineCount)
	}
	if line := problem.Location.LineText; strings.Contains(line, "import ") || strings.Contains(line, "export ") {
		text += "; a script is a function body, without import or export"
	}
	return fmt.Errorf("SyntaxError: %s (line %d)", text, problem.Location.Line)
}

var wordPattern = regexp.MustCompile(`[\w$.\\]+`)

// markLargeIntegers makes each integer literal beyond 2^53 a BigInt, which would otherwise be rounded. It prefixes
// such digits with integerPrefix and returns esbuild definitions for those identifiers. esbuild replaces only
// expressions, so the digits in strings and regular expressions are restored by removing the prefix from its output.
func markLargeIntegers(code string) (marked string, definitions map[string]string) {
	definitions = map[string]string{}
	marked = wordPattern.ReplaceAllStringFunc(code, func(word string) string {
		if word[0] == '0' || strings.Trim(word, "0123456789") != "" {
			return word
		}
		if value, _ := strconv.ParseUint(word, 10, 64); value <= maxSafeInteger { // the maximum after an overflow
			return word
		}
		definitions[integerPrefix+word] = word + "n"
		return integerPrefix + word
	})
	return marked, definitions
}
