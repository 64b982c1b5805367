package seal

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/go-jose/go-jose/v4"
)

// KeysVariable is the environment variable that contains the key list.
const KeysVariable = "GATEWAY_SEAL_KEYS"

const keyBytes = 32

// The errors of [Sealer.Open].
var (
	ErrInvalid = errors.New("the value is malformed, or was sealed with another key or for another purpose")
	ErrExpired = errors.New("the value has expired")
)

// Sealer seals with its first key, and opens with any of its keys. It is safe for concurrent use.
type Sealer struct {
	keys        [][]byte
	isEphemeral bool
}

// envelope is the plaintext of a sealed value.
type envelope struct {
	Purpose   string          `json:"for"`
	ExpiresAt int64           `json:"exp,omitempty"` // Unix time in seconds
	Value     json.RawMessage `json:"val"`
}

// New parses keyList, which contains base64 keys of 32 bytes, separated by commas or white space. For an empty list it
// generates a random key.
func New(keyList string) (*Sealer, error) {
	s := &Sealer{}
	for i, encoded := range strings.FieldsFunc(keyList, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		key, err := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(encoded))
		if err != nil || len(key) != keyBytes {
			return nil, fmt.Errorf("key %d of %s is not %d bytes in base64; generate one with: openssl rand -base64 32", i+1, KeysVariable, keyBytes)
		}
		s.keys = append(s.keys, key)
	}
	if len(s.keys) == 0 {
		s.keys, s.isEphemeral = [][]byte{make([]byte, keyBytes)}, true
		rand.Read(s.keys[0])
	}
	return s, nil
}

// IsEphemeral reports whether the key is random, so that no other process can open a sealed value.
func (s *Sealer) IsEphemeral() bool { return s.isEphemeral }

// Seal encrypts the JSON encoding of value into URL-safe text. With a zero expiresAt the result never expires.
func (s *Sealer) Seal(purpose string, value any, expiresAt time.Time) (string, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	content := envelope{Purpose: purpose, Value: encoded}
	if !expiresAt.IsZero() {
		content.ExpiresAt = expiresAt.Unix()
	}
	plaintext, err := json.Marshal(content)
	if err != nil {
		return "", err
	}
	encrypter, err := jose.NewEncrypter(jose.A256GCM, jose.Recipient{Algorithm: jose.DIRECT, Key: s.keys[0]}, nil)
	if err != nil {
		return "", err
	}
	encrypted, err := encrypter.Encrypt(plaintext)
	if err != nil {
		return "", err
	}
	return encrypted.CompactSerialize()
}

// Open decodes a result of Seal with the same purpose into the pointer target. The error is ErrInvalid or ErrExpired.
func (s *Sealer) Open(purpose, sealed string, target any) error {
	var content envelope
	if json.Unmarshal(s.decryptValue(sealed), &content) != nil || content.Purpose != purpose {
		return ErrInvalid
	}
	if content.ExpiresAt != 0 && time.Now().Unix() >= content.ExpiresAt {
		return ErrExpired
	}
	if json.Unmarshal(content.Value, target) != nil {
		return ErrInvalid
	}
	return nil
}

// decryptValue returns nil if no key decrypts sealed.
func (s *Sealer) decryptValue(sealed string) []byte {
	encrypted, err := jose.ParseEncryptedCompact(sealed, []jose.KeyAlgorithm{jose.DIRECT}, []jose.ContentEncryption{jose.A256GCM})
	if err != nil {
		return nil
	}
	for _, key := range s.keys {
		if plaintext, err := encrypted.Decrypt(key); err == nil {
			return plaintext
		}
	}
	return nil
}
