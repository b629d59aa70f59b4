package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// newEncoder writes a value a line, leaving <, > and & readable.
func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

func marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	err := newEncoder(&buf).Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

// decodeExactly accepts only the text that pawl would write for the value. That
// rules out the added, repeated and respelled keys on which JSON readers disagree.
func decodeExactly[T any](text []byte) (value T, err error) {
	if err := json.Unmarshal(text, &value); err != nil {
		return value, fmt.Errorf("it is not the JSON that belongs here: %w", err)
	}
	if again, err := marshal(value); err != nil || !bytes.Equal(again, text) {
		return value, errors.New("it is not as pawl wrote it, or does not belong here")
	}
	return value, nil
}
