package version

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// lfsPointer matches the whole of a Git LFS pointer file that uses no extension.
var lfsPointer = regexp.MustCompile(`^version https://git-lfs\.github\.com/spec/v1\noid sha256:([0-9a-f]{64})\nsize \d+\n$`)

const maxLFSPointer = 256 // bytes; more than lfsPointer needs

// withLFS calls use with content or, if that points to a Git LFS object which
// has been fetched, with the object. Nothing is downloaded.
func (r *Repo) withLFS(content io.Reader, use func(io.Reader) error) error {
	buffered := bufio.NewReaderSize(content, maxLFSPointer)
	start, err := buffered.Peek(maxLFSPointer)
	if err != nil && err != io.EOF {
		return err
	}
	match := lfsPointer.FindSubmatch(start)
	if match == nil {
		return use(buffered)
	}
	id := string(match[1])
	object, err := os.Open(filepath.Join(r.CommonDir, "lfs", "objects", id[:2], id[2:4], id))
	if errors.Is(err, fs.ErrNotExist) {
		return use(buffered)
	} else if err != nil {
		return err
	}
	return errors.Join(use(object), object.Close())
}
