package ptx

import (
	"path"
	"strconv"
	"strings"
)

// directive reads a statement that starts with a dot. Several have no
// semicolon, and a line break ends nothing in PTX, so each is read by its own
// grammar.
func (p *parser) directive() {
	switch string(p.text()) {
	case ".loc":
		p.locDirective()
	case ".file":
		p.fileDirective()
	case ".version", ".address_size":
		p.next()
		p.expect(number)
	case ".target":
		p.targetDirective()
	case ".section":
		p.section()
	case ".pragma":
		p.pragma()
	case ".alias":
		p.alias()
	case ".branchtargets", ".calltargets":
		p.next()
		p.operands()
		p.expect(';')
	case ".callprototype":
		p.next()
		p.signature(&decl{})
		p.tuning()
		p.expect(';')
	default:
		p.declaration()
	}
}

// locDirective reads
//
//	.loc FILE LINE COLUMN [, function_name LABEL[+N], inlined_at FILE LINE COLUMN]
func (p *parser) locDirective() {
	p.next()
	p.loc = loc{set: true, file: p.integer(), line: p.integer()}
	p.expect(number)
	if !p.accept(',') {
		return
	}
	p.expect(word)
	if !p.accept(dotted) {
		p.expect(word)
	}
	if p.accept('+') {
		p.expect(number)
	}
	for _, t := range []token{',', word, number, number, number} {
		p.expect(t)
	}
}

// fileDirective reads
//
//	.file INDEX ["FOLDER"] "NAME" [, TIME, SIZE]
func (p *parser) fileDirective() {
	p.next()
	index, name := p.integer(), unquote(p.take(quoted))
	if p.tok == quoted {
		if base := unquote(p.take(quoted)); path.IsAbs(base) {
			name = base
		} else {
			name = path.Join(name, base)
		}
	}
	p.files[index] = path.Clean(name)
	for p.accept(',') {
		p.expect(number)
	}
}

// unquote undoes the octal escapes in which LLVM writes a name's odd bytes.
func unquote(text string) string {
	if s, err := strconv.Unquote(text); err == nil {
		return s
	}
	return strings.Trim(text, `"`)
}

func (p *parser) targetDirective() {
	line := p.line
	p.next()
	words := []string{p.take(word)}
	for p.accept(',') {
		words = append(words, p.take(word))
	}
	// A file that ends here may have lost the end of its arch.
	if p.tok == eof {
		p.unexpected("a declaration")
		return
	}
	p.targets = append(p.targets, target{line, strings.Join(words, ", ")})
}

// section passes over debug data. A name in it is not a use of that symbol.
func (p *parser) section() {
	p.next()
	p.expect(dotted)
	p.expect('{')
	for {
		switch p.tok {
		case dotted, number, word, ',', ':', '+', '-':
			p.next()
		default:
			p.expect('}')
			return
		}
	}
}

func (p *parser) pragma() {
	p.next()
	p.expect(quoted)
	for p.accept(',') {
		p.expect(quoted)
	}
	p.expect(';')
}

// alias reads ".alias NAME, FUNCTION;", which defines NAME.
func (p *parser) alias() {
	p.next()
	if p.variable = p.take(word); p.whole {
		p.symbols.declare(p.variable, true)
	}
	p.expect(',')
	p.operands()
	p.expect(';')
}

// lineMarker passes over `# LINE "FILE"`, which the C preprocessor leaves
// behind and ptxas allows.
func (p *parser) lineMarker() {
	p.next()
	if p.is("line") {
		p.next()
	}
	p.expect(number)
	p.expect(quoted)
	for p.tok == number {
		p.next()
	}
}
