package confirm

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/seal"
)

// stateLifetime is how long a user has to answer a prompt.
const stateLifetime = 10 * time.Minute

const statePurpose = "confirmation"

var (
	errInvalid  = errors.New("requestState is invalid, or from a process with other " + seal.KeysVariable)
	errExpired  = errors.New("the approval has expired")
	errChanged  = errors.New("the request differs from the one that the user was shown")
	errCaller   = errors.New("the approval belongs to another caller")
	errRedeemed = errors.New("the approval has already been used, and the earlier call may have taken effect")
)

// pendingState is what a client holds, sealed, while its user decides.
type pendingState struct {
	Nonce    string    `json:"nonce"`
	CallerID string    `json:"caller"`
	Digest   []byte    `json:"digest"`
	IssuedAt time.Time `json:"issued"`
}

// StateIssuer binds an answer to one prompt and caller. It is safe for concurrent use.
type StateIssuer struct {
	sealer *seal.Sealer
	// startTime is when the record of redeemed nonces begins. An older state might have been redeemed before a restart.
	startTime time.Time

	mu sync.Mutex
	// A nonce stays in the two sets for at least 2*stateLifetime, which allows for clock skew between replicas.
	redeemed, previouslyRedeemed map[string]bool
	rotationTime                 time.Time
}

// NewStateIssuer returns a StateIssuer that also redeems the states of replicas with the same keys.
func NewStateIssuer(sealer *seal.Sealer) *StateIssuer {
	return &StateIssuer{sealer: sealer, startTime: time.Now()}
}

// IssueState returns the state to send with prompt to the caller of ctx.
func (s *StateIssuer) IssueState(ctx context.Context, prompt Prompt) (string, error) {
	state := pendingState{Nonce: rand.Text(), CallerID: caller.GetID(ctx), Digest: prompt.digest, IssuedAt: time.Now()}
	return s.sealer.Seal(statePurpose, state, state.IssuedAt.Add(stateLifetime))
}

// RedeemState returns nil, at most once in this process, if sealed was issued for the same prompt and caller.
func (s *StateIssuer) RedeemState(ctx context.Context, prompt Prompt, sealed string) error {
	if err := s.checkState(ctx, prompt, sealed); err != nil {
		return fmt.Errorf("%w; a new call asks the user again", err)
	}
	return nil
}

func (s *StateIssuer) checkState(ctx context.Context, prompt Prompt, sealed string) error {
	var state pendingState
	switch err := s.sealer.Open(statePurpose, sealed, &state); {
	case errors.Is(err, seal.ErrExpired), err == nil && state.IssuedAt.Before(s.startTime):
		return errExpired
	case err != nil:
		return errInvalid
	case state.CallerID != caller.GetID(ctx):
		return errCaller
	case !bytes.Equal(state.Digest, prompt.digest):
		return errChanged
	}
	return s.recordNonce(state.Nonce)
}

func (s *StateIssuer) recordNonce(nonce string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.redeemed[nonce] || s.previouslyRedeemed[nonce] {
		return errRedeemed
	}
	if now := time.Now(); now.After(s.rotationTime) {
		s.redeemed, s.previouslyRedeemed, s.rotationTime = map[string]bool{}, s.redeemed, now.Add(2*stateLifetime)
	}
	s.redeemed[nonce] = true
	return nil
}
