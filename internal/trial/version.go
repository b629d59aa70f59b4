// Package trial holds the words that every part of pawl shares: versions,
// samples, attempts, and the Lab through which an improver works.
package trial

// A Version is an immutable git commit.
type Version struct {
	Commit string `json:"commit"`
	Tree   string `json:"tree"`   // versions with one tree are one program
	SHA256 string `json:"sha256"` // of the tree's content, independent of git's own hash
}

// Short abbreviates the commit for people.
func (v Version) Short() string { return v.Commit[:min(len(v.Commit), 10)] }

// A View is the part of a tree that a command may see.
type View struct {
	Tree string   `json:"tree"`           // "" is the empty view
	Omit []string `json:"omit,omitempty"` // doublestar globs, from the repository root
}

// A Mode is the kind of a file, or its absence.
type Mode string

// The modes. An edit that leaves Mode empty keeps the file's mode, or makes a regular file.
const (
	Regular    Mode = "regular"
	Executable Mode = "executable"
	Symlink    Mode = "symlink" // the content is the link's target
	Deleted    Mode = "deleted"
)

// A Change says what became of one slash-separated path.
type Change struct {
	Path string `json:"path"`
	Mode Mode   `json:"mode,omitempty"`
}

// A File is a change together with its new content.
type File struct {
	Change
	Content []byte `json:"content,omitempty"`
}
