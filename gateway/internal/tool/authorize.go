package tool

import (
	"context"
	"fmt"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// AuthorizeCaller is the middleware that rejects an operation which the caller may not use, and applies the claims of
// the caller's role. An operation that a role excludes never gets here: it is not in the role's catalog.
func AuthorizeCaller(next Handler) Handler {
	return func(ctx context.Context, call *Call) (*Response, error) {
		if operation := call.Tool.GetOperation(); operation != nil {
			if err := CheckPermitted(ctx, operation); err != nil {
				return nil, err
			}
		}
		if err := applyClaimArguments(ctx, call); err != nil {
			return nil, err
		}
		return next(ctx, call)
	}
}

// IsReadOnlyCaller reports whether the caller's token allows only reads.
func IsReadOnlyCaller(ctx context.Context) bool {
	identity := caller.FromContext(ctx)
	return identity != nil && identity.ReadOnly
}

// IsPermitted reports whether the caller may list, describe and call the operation.
func IsPermitted(ctx context.Context, operation *openapi.Operation) bool {
	return !IsReadOnlyCaller(ctx) || operation.IsTrustedRead()
}

// CheckPermitted returns a [RejectionError] with the reason where [IsPermitted] is false.
func CheckPermitted(ctx context.Context, operation *openapi.Operation) error {
	switch {
	case IsPermitted(ctx, operation):
		return nil
	case operation.GetEffect() == openapi.EffectInferredRead:
		return NewRejection(fmt.Errorf("%s is only inferred to be a read, and your access is limited to declared reads. "+
			"Nothing was sent; the server's operator can allow it with --treat-as-read inferred", operation.Name))
	}
	return NewRejection(fmt.Errorf("%s is a write, and your access is limited to reads. Nothing was sent", operation.Name))
}
