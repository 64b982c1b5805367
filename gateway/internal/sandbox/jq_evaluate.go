package sandbox

import (
	"errors"
	"fmt"

	"github.com/itchyny/gojq"
)

// ValidateJQ returns an error if expression does not compile. It evaluates nothing, so it is safe to call in the server
// process.
func ValidateJQ(expression string) error {
	_, err := compileExpression(expression)
	return err
}

// compileExpression passes no loaders to gojq, so env is empty, and import, include and input are errors.
func compileExpression(expression string) (*gojq.Code, error) {
	if len(expression) > maxExpressionBytes {
		return nil, fmt.Errorf("the jq expression has %d bytes; the limit is %d", len(expression), maxExpressionBytes)
	}
	query, err := gojq.Parse(expression)
	if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
		return nil, fmt.Errorf("invalid jq expression at byte %d: %w", syntax.Offset, err)
	} else if err != nil {
		return nil, fmt.Errorf("invalid jq expression: %w", err)
	}
	code, err := gojq.Compile(query)
	if err != nil {
		return nil, fmt.Errorf("invalid jq expression: %w", err)
	}
	return code, nil
}

// evaluateCode returns the newline-delimited outputs of code, or an error if they exceed limit bytes.
func evaluateCode(code *gojq.Code, input any, limit int) ([]byte, error) {
	var lines []byte
	for outputs := code.Run(input); ; {
		output, ok := outputs.Next()
		if !ok {
			return lines, nil
		}
		if err, failed := output.(error); failed {
			if halt, ok := errors.AsType[*gojq.HaltError](err); ok && halt.Value() == nil {
				return lines, nil
			}
			return nil, err
		}
		line, err := gojq.Marshal(output)
		if err != nil {
			return nil, err
		}
		if len(lines)+len(line) >= limit {
			return nil, fmt.Errorf("the expression produced more than %d MB of output", limit/megabyte)
		}
		lines = append(append(lines, line...), '\n')
	}
}
