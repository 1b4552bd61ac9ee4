package ptx

import (
	"fmt"
	"io"
	"strconv"
	"strings"
)

// A parser reads statements into a module. Its first failure stops the lexer,
// so every loop ends at eof and no method needs to return an error.
type parser struct {
	lexer
	module
	function  string  // whose header or body is being read
	variable  string  // whose declaration is being read, outside a function
	blocks    []scope // the open braces of the body
	loc       loc     // the .loc in force
	modifiers modifierCache
	brackets  []token // reused by expression
	opcode    []byte  // reused by instruction
}

func read(r io.Reader) (*module, error) {
	p := &parser{lexer: newLexer(r), modifiers: modifierCache{}}
	p.whole = true
	p.files = map[uint64]string{}
	p.symbols.byName = map[string]*symbol{}
	p.next()
	for p.tok == '#' {
		p.lineMarker()
	}
	if !p.is(".version") {
		p.unexpected("the .version that starts a PTX file")
	}
	for p.tok != eof {
		p.statement()
	}
	if p.inBody() {
		p.unexpected(`"}"`)
	}
	return &p.module, p.err
}

func (p *parser) inBody() bool { return len(p.blocks) > 0 }

// statement reads a directive, a label, an instruction or a brace. Blocks are
// a stack, not a recursion, so that no depth of them can exhaust Go's.
func (p *parser) statement() {
	switch {
	case p.tok == dotted:
		p.directive()
	case p.tok == '#':
		p.lineMarker()
	case !p.inBody():
		p.unexpected("a directive")
	case p.tok == word || p.tok == '@':
		p.instruction()
	case p.tok == '{':
		p.openBlock()
	case p.tok == '}':
		p.closeBlock()
	default:
		p.unexpected("a statement")
	}
}

func (p *parser) openBlock() {
	p.blocks = append(p.blocks, p.symbols.enter())
	p.next()
}

func (p *parser) closeBlock() {
	last := len(p.blocks) - 1
	p.symbols.leave(p.blocks[last])
	p.blocks = p.blocks[:last]
	if last == 0 {
		p.function, p.loc = "", loc{}
	}
	p.next()
}

// is reports whether the current token is spelled text.
func (p *parser) is(text string) bool { return p.tok != eof && string(p.text()) == text }

// accept moves over the current token if it is a t.
func (p *parser) accept(t token) bool {
	if p.tok != t {
		return false
	}
	p.next()
	return true
}

// expect moves over the current token, which must be a t.
func (p *parser) expect(t token) {
	if p.accept(t) {
		return
	}
	switch t {
	case word:
		p.unexpected("a name")
	case dotted:
		p.unexpected("a name that starts with a dot")
	case number:
		p.unexpected("a number")
	case quoted:
		p.unexpected("a string")
	default:
		p.unexpected(strconv.Quote(string(rune(t))))
	}
}

// take is expect, and gives the token's text.
func (p *parser) take(t token) string {
	text := string(p.text())
	p.expect(t)
	return text
}

func (p *parser) integer() uint64 {
	n, ok := parseInteger(string(p.text()))
	if !ok {
		p.unexpected("an integer")
	}
	p.next()
	return n
}

// parseInteger reads a literal in any of PTX's bases, which are C's.
func parseInteger(text string) (uint64, bool) {
	n, err := strconv.ParseUint(strings.TrimSuffix(text, "U"), 0, 64)
	return n, err == nil
}

// unexpected fails at the current token.
func (p *parser) unexpected(want string) {
	if !p.whole {
		return
	}
	var reason string
	switch {
	case p.tok == openComment:
		reason = "the image is cut off inside a comment"
	case p.tok == openString:
		reason = "the image is cut off inside a string"
	case p.tok == eof && p.line == 0:
		reason = "the image is empty"
	case p.tok == eof && p.function != "":
		reason = "the image is cut off inside the function " + p.function
	case p.tok == eof:
		reason = "the image is cut off: expected " + want
	default:
		reason = fmt.Sprintf("not valid PTX: expected %s, found %.40q", want, p.text())
	}
	p.findings = append(p.findings, finding{Fault{Kind: Syntax, Line: p.line, Reason: reason, Function: p.function}, p.loc})
	p.whole = false
	p.stop()
}
