package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileSize = 64 << 10 // of the configuration and of password files
	maxNesting  = 16
)

var quotation = regexp.MustCompile(`:? ".*"`)

// Load reads and checks a file. An empty path means DefaultPath, or the
// defaults if that does not exist. Every failure is an [*Error].
func Load(path string) (Config, error) {
	optional := path == ""
	if optional {
		path = DefaultPath
	}
	text, err := readText(path)
	if err != nil && (!optional || !errors.Is(err, fs.ErrNotExist)) {
		return Config{}, &Error{Err: err}
	}
	c, err := Parse(text)
	if mistake, ok := errors.AsType[*Error](err); ok {
		mistake.File = path
	}
	return c, err
}

// Parse reads and checks the text of a file. Keys left out keep their defaults.
func Parse(text string) (Config, error) {
	// The lexer counts a comment's CRLF as two lines, and drops a "!word" that ends the text.
	root, err := parseTree(strings.ReplaceAll(text, "\r\n", "\n") + "\n")
	if err != nil {
		return Config{}, err
	}
	c, d := Default(), decoder{lines: map[string]int{}}
	err = d.decode(root, "", reflect.ValueOf(&c).Elem())
	if err == nil || c.Version > Version { // a newer format explains any unknown key
		err = c.Validate()
	}
	if err != nil {
		return Config{}, d.locate(err)
	}
	return c, nil
}

func parseTree(text string) (root ast.Node, err error) {
	tokens := lexer.Tokenize(text)
	if err := checkNesting(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		// What the library quotes from the file may be a password.
		cause := quotation.ReplaceAllString(syntax.GetMessage(), "")
		return nil, &Error{Line: syntax.GetToken().Position.Line, Err: fmt.Errorf("not valid YAML (indent with spaces, and quote text that has punctuation): %s", cause)}
	} else if err != nil {
		return nil, &Error{Err: errors.New("not valid YAML")}
	}
	for _, document := range file.Docs {
		if _, directive := document.Body.(*ast.DirectiveNode); directive || document.Body == nil {
			continue
		}
		if root != nil {
			return nil, &Error{Line: lineOf(document.Body), Err: errors.New(`a second YAML document: remove the "---" above`)}
		}
		root = document.Body
	}
	return root, nil
}

// checkNesting guards the parser, whose memory grows with the square of the depth.
func checkNesting(tokens token.Tokens) error {
	brackets, dashes, line := 0, 0, 0
	for _, t := range tokens {
		if t.Position.Line != line {
			dashes, line = 0, t.Position.Line
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		}
		if brackets+dashes > maxNesting {
			return &Error{Line: line, Err: fmt.Errorf("nested more than %d deep", maxNesting)}
		}
	}
	return nil
}

// readText returns a small file's text, honouring a byte-order mark.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if len(text) > maxFileSize {
		return "", fmt.Errorf("%s is larger than %d kB", path, maxFileSize>>10)
	}
	return string(text), err
}
