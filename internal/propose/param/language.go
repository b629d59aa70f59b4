package param

import (
	"path"
	"strings"
)

// A finder lists the definitions in a file's text.
type finder func(text string) ([]definition, error)

// finderFor tells a file's language by its name, or else by its #! line.
func finderFor(file, text string) finder {
	base := strings.ToLower(path.Base(file))
	switch path.Ext(base) {
	case ".go":
		return findGo
	case ".py", ".pyx", ".star", ".bzl":
		return python.find
	case ".rs":
		return rust.find
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".cu", ".cuh", ".java", ".cs":
		return cFamily.find
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".json", ".jsonc":
		return javaScript.find
	case ".awk":
		return awk.find
	case ".toml":
		return findTOML
	case ".yaml", ".yml":
		return findYAML
	case ".sh", ".bash", ".zsh":
		return findShell
	case ".mk":
		return findMake
	}
	interpreter := ""
	if rest, ok := strings.CutPrefix(text, "#!"); ok {
		interpreter, _, _ = strings.Cut(rest, "\n")
	}
	switch {
	case strings.HasPrefix(base, ".env") || strings.HasSuffix(base, ".env"):
		return findEnv
	case strings.Contains(base, "makefile"):
		return findMake
	case strings.Contains(interpreter, "python"):
		return python.find
	case strings.Contains(interpreter, "node"):
		return javaScript.find
	case strings.Contains(interpreter, "awk"):
		return awk.find
	case strings.Contains(interpreter, "sh"):
		return findShell
	}
	return findSettings
}
