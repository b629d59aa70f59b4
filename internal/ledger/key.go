package ledger

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/sumdb/note"
)

// The key file holds three lines: its format, the private key and the public key.
const (
	keyFile   = "signing.key"
	keyFormat = "pawl key 1"
)

// A Key is the Ed25519 key that signs a user's ledgers.
type Key struct {
	signer note.Signer
	public string
}

// LoadKey reads the key in dir, making it and the folder on first use.
func LoadKey(dir string) (*Key, error) {
	path := filepath.Join(dir, keyFile)
	if err := createOnce(path, writeNewKey); err != nil {
		return nil, fmt.Errorf("making a signing key: %w", err)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the signing key: %w", err)
	}
	key, err := parseKey(string(text))
	if err != nil {
		return nil, fmt.Errorf("cannot use the signing key %s; restore it, or remove it to get a new one: %w", path, err)
	}
	return key, nil
}

// Public returns the public key, in the form that Verify can pin.
func (k *Key) Public() string { return k.public }

func writeNewKey(path string) error {
	private, public, err := note.GenerateKey(rand.Reader, "pawl")
	if err != nil {
		return err
	}
	return os.WriteFile(path, fmt.Appendf(nil, "%s\n%s\n%s\n", keyFormat, private, public), 0o600)
}

func parseKey(text string) (*Key, error) {
	text, known := strings.CutPrefix(text, keyFormat)
	lines := strings.Fields(text)
	if !known || len(lines) != 2 {
		return nil, fmt.Errorf("it is not in the format %q", keyFormat)
	}
	signer, err := note.NewSigner(lines[0])
	if err != nil {
		return nil, err
	}
	verifier, err := note.NewVerifier(lines[1])
	if err != nil {
		return nil, err
	}
	if signer.KeyHash() != verifier.KeyHash() {
		return nil, errors.New("its two halves do not belong together")
	}
	return &Key{signer, lines[1]}, nil
}
