version: "2"
linters:
  default: standard
  enable: [misspell, unparam]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
