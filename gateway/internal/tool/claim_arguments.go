package tool

import (
	"context"
	"errors"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/role"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// maxFixedOperations bounds the compiled operations that one role retains for all its callers.
const maxFixedOperations = 512

// ClaimArguments fixes arguments to claims of the caller. A nil pointer fixes none.
type ClaimArguments struct {
	claimsByArgument map[string]string
	operations       *lru.Cache[fixedKey, *openapi.Operation]
}

type fixedKey struct {
	operation *openapi.Operation
	values    string
}

// NewClaimArguments returns nil if claimsByArgument is empty.
func NewClaimArguments(claimsByArgument map[string]string) *ClaimArguments {
	if len(claimsByArgument) == 0 {
		return nil
	}
	operations, _ := lru.New[fixedKey, *openapi.Operation](maxFixedOperations) // fails only for a size below 1
	return &ClaimArguments{claimsByArgument: claimsByArgument, operations: operations}
}

// applyClaimValues returns the form of operation that sends the caller's claims.
func (c *ClaimArguments) applyClaimValues(ctx context.Context, operation *openapi.Operation) (*openapi.Operation, error) {
	identity := caller.FromContext(ctx)
	if identity == nil {
		return nil, errors.New("your role sets arguments from claims, which only a caller with a token has")
	}
	values, err := role.ResolveArguments(c.claimsByArgument, identity.Claims)
	if err != nil {
		return nil, err
	}
	key := fixedKey{operation, fmt.Sprintf("%q", values)}
	if fixed, isCached := c.operations.Get(key); isCached {
		return fixed, nil
	}
	fixed, err := operation.WithFixedValues(values)
	if err != nil {
		return nil, fmt.Errorf("your role sets an argument from a claim, and %w", err)
	}
	c.operations.Add(key, fixed)
	return fixed, nil
}

// applyClaimArguments stores in call the operation whose request has the caller's claims.
func applyClaimArguments(ctx context.Context, call *Call) (err error) {
	call.fixedOperation = nil
	if target, isOperation := call.Tool.(*Operation); isOperation && target.config.ClaimArguments != nil {
		if call.fixedOperation, err = target.config.ClaimArguments.applyClaimValues(ctx, target.Operation); err != nil {
			return NewRejection(fmt.Errorf("%w. Nothing was sent", err))
		}
	}
	return nil
}

// selectRequestOperation returns the operation that builds the request of call.
func (o *Operation) selectRequestOperation(call *Call) *openapi.Operation {
	if o.config.ClaimArguments != nil {
		return call.fixedOperation
	}
	return call.variant.operation
}
