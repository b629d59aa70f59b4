package ledger

import (
	"encoding/base64"
	"errors"
	"fmt"

	"golang.org/x/mod/sumdb/note"
)

// A head is a key's word that a stream ends with a certain record, and so,
// through the hashes, for every record before it.
type head struct {
	Key  string `json:"key"`
	Note string `json:"head"` // a signed note of headText
}

func headText(key string, last Record) string {
	return fmt.Sprintf("pawl ledger %d\nstream %s\nrecords %d\nhash %s\nkey %s\n", format, last.Stream, last.Seq, last.Hash, key)
}

func (k *Key) sign(last Record) (head, error) {
	signed, err := note.Sign(&note.Note{Text: headText(k.public, last)}, k.signer)
	return head{k.public, string(signed)}, err
}

// check checks that h is its key's word for a stream that ends with last.
func (h head) check(last Record) error {
	verifier, err := note.NewVerifier(h.Key)
	if err != nil {
		return fmt.Errorf("the public key is damaged: %w", err)
	}
	n, err := note.Open([]byte(h.Note), note.VerifierList(verifier))
	if err != nil {
		return fmt.Errorf("the head's signature is not valid: %w", err)
	}
	if n.Text != headText(h.Key, last) {
		return fmt.Errorf("the signed head is not that of a stream which ends with this record %d", last.Seq)
	}
	// A note may carry further signatures, and spare bits in its base64. A head may not.
	signature := n.Sigs[0]
	_, err = base64.StdEncoding.Strict().DecodeString(signature.Base64)
	if err != nil || h.Note != fmt.Sprintf("%s\n— %s %s\n", n.Text, signature.Name, signature.Base64) {
		return errors.New("the head's signature has been altered")
	}
	return nil
}
