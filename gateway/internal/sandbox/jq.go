package sandbox

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/semaphore"
)

// A JQRunner applies a jq expression to one JSON value and returns the outputs as newline-delimited compact JSON, like
// "jq -c". It is safe for concurrent use, and its error messages address the author of the expression.
type JQRunner func(ctx context.Context, expression string, input []byte) ([]byte, error)

// NewJQRunner returns a JQRunner that evaluates each expression in a child process of this executable, whose main
// function must begin with [RunChild]. A call blocks until its memory limit is available within totalMemoryBytes.
func NewJQRunner() JQRunner {
	memory := semaphore.NewWeighted(totalMemoryBytes)
	return func(ctx context.Context, expression string, input []byte) ([]byte, error) {
		memoryLimit := computeMemoryLimit(len(input))
		if err := memory.Acquire(ctx, memoryLimit); err != nil {
			return nil, fmt.Errorf("waiting for other jq expressions to finish: %w", err)
		}
		defer memory.Release(memoryLimit)
		timeout := computeTimeout(len(input))
		ctx, cancel := context.WithTimeoutCause(ctx, timeout+killGracePeriod, errTimeout)
		defer cancel()
		output, err := sharedPool.runJob(ctx, message{Kind: kindJQ, Text: expression, Timeout: timeout, data: input}, nil)
		switch {
		case errors.Is(err, errTimeout):
			return nil, fmt.Errorf("the expression exceeded its time limit of %v", timeout)
		case errors.Is(err, errOutOfMemory):
			return nil, fmt.Errorf("jq ran out of memory on this expression and input (it may use at most %d MB)", memoryLimit/megabyte)
		}
		return output, err
	}
}
