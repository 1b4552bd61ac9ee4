package ptx

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
)

// A token is a kind of lexeme. A punctuation mark is its own byte.
type token byte

const (
	eof         token = iota
	word              // mesh_main, %r1, $L__BB0_2
	dotted            // .f32, .shared::cta
	number            // 6, 0f3F800000, 8.8
	quoted            // "nounroll"
	illegal           // a byte that PTX has no use for
	openComment       // a /* that never closes
	openString        // a " that never closes
)

// A class is a set of bytes.
type class [256]bool

func classOf(members string) (c class) {
	for _, b := range []byte(members) {
		c[b] = true
	}
	return c
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$"
)

var (
	inName   = classOf(letters + digits)
	inNumber = classOf(letters + digits + ".")
	isMark   = classOf("{}()[]<>,;:@#=!~+-*&|^?")
)

// A lexer cuts a stream into tokens. The buffer holds the current token and
// any held text, so memory follows the longest statement, not the file.
type lexer struct {
	r   io.Reader // nil once it has ended
	err error     // why it ended, unless by io.EOF
	buf []byte

	tok        token
	start, pos int // the token is buf[start:pos]
	line       int // the token's line
	posLine    int // the line at pos
	held       int // where held text starts in buf, or -1
}

func newLexer(r io.Reader) lexer {
	return lexer{r: r, buf: make([]byte, 0, 32<<10), posLine: 1, held: -1}
}

// text gives the current token. It is valid until the next one is read.
func (l *lexer) text() []byte { return l.buf[l.start:l.pos] }

// hold keeps the text from the current token on, until release.
func (l *lexer) hold() { l.held = l.start }

// release gives the held text, up to the end of the current token.
func (l *lexer) release() []byte {
	text := l.buf[l.held:l.pos]
	l.held = -1
	return text
}

// stop makes the current token, and all later ones, eof.
func (l *lexer) stop() {
	l.r, l.buf, l.tok = nil, l.buf[:l.pos], eof
}

// fill reads more bytes and reports whether there were any. It moves text only
// when the buffer is full, and then leaves at least half of it free, which
// keeps the total of all moves linear.
func (l *lexer) fill() bool {
	if l.r == nil {
		return false
	}
	if len(l.buf) == cap(l.buf) {
		drop := l.start
		if l.held >= 0 {
			drop, l.held = l.held, 0
		}
		kept := copy(l.buf, l.buf[drop:])
		l.buf = slices.Grow(l.buf[:kept], kept)
		l.start -= drop
		l.pos -= drop
	}
	n, err := io.ReadAtLeast(l.r, l.buf[len(l.buf):cap(l.buf)], 1)
	l.buf = l.buf[:len(l.buf)+n]
	if err != nil {
		l.r = nil
		if !errors.Is(err, io.EOF) {
			l.err = err
		}
	}
	return n > 0
}

// peek gives the byte n places after pos, or 0 beyond the end.
func (l *lexer) peek(n int) byte {
	for l.pos+n >= len(l.buf) {
		if !l.fill() {
			return 0
		}
	}
	return l.buf[l.pos+n]
}

// span moves over the bytes of c.
func (l *lexer) span(c *class) {
	for {
		buf, pos := l.buf, l.pos
		for pos < len(buf) && c[buf[pos]] {
			pos++
		}
		l.pos = pos
		if pos < len(buf) || !l.fill() {
			return
		}
	}
}

// skipPast moves beyond the next b and reports whether there was one. Unless
// keep is set, the text passed is no part of a token.
func (l *lexer) skipPast(b byte, keep bool) bool {
	for {
		rest := l.buf[l.pos:]
		i := bytes.IndexByte(rest, b)
		if i >= 0 {
			rest = rest[:i+1]
		}
		l.pos += len(rest)
		l.posLine += bytes.Count(rest, []byte{'\n'})
		if !keep {
			l.start = l.pos
		}
		if i >= 0 || !l.fill() {
			return i >= 0
		}
	}
}

// skipBlockComment moves beyond the next */ and reports whether there was one.
func (l *lexer) skipBlockComment() bool {
	for l.skipPast('*', false) {
		if l.peek(0) == '/' {
			l.pos++
			return true
		}
	}
	return false
}

// next reads a token, passing white space and comments.
func (l *lexer) next() {
	for {
		l.start = l.pos
		if l.pos == len(l.buf) && !l.fill() {
			l.tok = eof // with the last token's line, which is where the text broke off
			return
		}
		b := l.buf[l.pos]
		l.pos++
		if b == ' ' || b == '\t' || b == '\r' || b == '\f' {
			continue
		}
		if b == '\n' {
			l.posLine++
			continue
		}
		l.line = l.posLine
		switch {
		case isMark[b]:
			l.tok = token(b)
		case b == '.':
			l.scanDotted()
		case '0' <= b && b <= '9':
			l.tok = number
			l.span(&inNumber)
		case inName[b] || b == '%' && inName[l.peek(0)]:
			l.tok = word
			l.span(&inName)
		case b == '/' && l.peek(0) == '/':
			l.skipPast('\n', false)
			continue
		case b == '/' && l.peek(0) == '*':
			l.pos++
			if l.skipBlockComment() {
				continue
			}
			l.tok = openComment
		case b == '/' || b == '%':
			l.tok = token(b)
		case b == '"':
			// As in ptxas, a backslash escapes nothing. To think otherwise would
			// take the statements after "\" for part of the string.
			l.tok = quoted
			if !l.skipPast('"', true) {
				l.tok = openString
			}
		default:
			l.tok = illegal
		}
		return
	}
}

func (l *lexer) scanDotted() {
	l.tok = dotted
	l.span(&inName)
	if l.pos-l.start == 1 {
		l.tok = illegal
		return
	}
	for l.peek(0) == ':' && l.peek(1) == ':' {
		l.pos += 2
		l.span(&inName)
	}
}

// fold returns text with one space for each run of white space and comments.
func fold(text []byte) string {
	var out strings.Builder
	l := lexer{buf: text, held: -1}
	for end := 0; ; end = l.pos {
		if l.next(); l.tok == eof {
			return out.String()
		}
		if l.start > end {
			out.WriteByte(' ')
		}
		out.Write(l.text())
	}
}
