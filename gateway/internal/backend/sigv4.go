package backend

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
)

// signatureHeaders are the headers that AWS specs declare for a signature. With a signer they are no arguments.
var signatureHeaders = []string{
	"Authorization", "X-Amz-Date", "X-Amz-Security-Token", "X-Amz-Content-Sha256",
	"X-Amz-Algorithm", "X-Amz-Credential", "X-Amz-Signature", "X-Amz-Signedheaders",
}

// awsSigner signs requests with AWS Signature Version 4.
type awsSigner struct {
	service    string
	signer     *v4.Signer
	loadConfig func() (aws.Config, error)
}

// newAWSSigner returns nil if service is "". The SDK's configuration is loaded on the first call.
func newAWSSigner(service string) *awsSigner {
	if service == "" {
		return nil
	}
	return &awsSigner{
		service: service,
		// S3 is the one service that does not escape the canonical path a second time.
		signer: v4.NewSigner(func(options *v4.SignerOptions) { options.DisableURIPathEscaping = strings.HasPrefix(service, "s3") }),
		loadConfig: sync.OnceValues(func() (aws.Config, error) {
			awsConfig, err := config.LoadDefaultConfig(context.Background())
			if err == nil && awsConfig.Region == "" {
				err = errors.New("no region is configured; set AWS_REGION or a region in the AWS profile")
			}
			return awsConfig, err
		}),
	}
}

// awsIdentity is the region and the credentials that sign one call.
type awsIdentity struct {
	region      string
	credentials aws.Credentials
}

// retrieveIdentity runs the SDK's credential chain, which caches its result.
func (s *awsSigner) retrieveIdentity(ctx context.Context) (*awsIdentity, error) {
	awsConfig, err := s.loadConfig()
	if err != nil {
		return nil, fmt.Errorf("--aws-sigv4: %w", err)
	}
	credentials, err := awsConfig.Credentials.Retrieve(ctx)
	if err != nil {
		return nil, fmt.Errorf("--aws-sigv4 found no credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE: %w", err)
	}
	return &awsIdentity{awsConfig.Region, credentials}, nil
}

// listSecrets includes the session token, which AWS echoes in the error for a wrong signature.
func (i *awsIdentity) listSecrets() credential.Secrets {
	return credential.FindHeaderSecrets("X-Amz-Security-Token", i.credentials.SessionToken)
}

// signRequest signs a copy of req's header, so that no signature carries over to a redirect.
func (s *awsSigner) signRequest(req *http.Request, body []byte, identity *awsIdentity) error {
	digest := sha256.Sum256(body)
	payloadHash := hex.EncodeToString(digest[:])
	req.Header = req.Header.Clone()
	req.Header.Set("X-Amz-Content-Sha256", payloadHash)
	return s.signer.SignHTTP(req.Context(), identity.credentials, req, payloadHash, s.service, identity.region, time.Now())
}
