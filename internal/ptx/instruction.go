package ptx

import "cmp"

// instruction reads a label, or "[@[!]GUARD] OPCODE MODIFIERS OPERANDS;".
func (p *parser) instruction() {
	line := p.line
	p.hold()
	guarded := p.accept('@')
	if guarded {
		p.accept('!')
		p.expect(word)
	}
	p.opcode = append(p.opcode[:0], p.text()...)
	p.expect(word)
	if p.tok == ':' && !guarded {
		p.release()
		p.next()
		return
	}
	var mods modifiers
	for ; p.tok == dotted; p.next() {
		mods.add(p.modifiers.classify(p.text()))
	}
	if string(p.opcode) == "call" {
		p.callOperands()
	} else {
		p.operands()
	}
	text := p.release()
	if reason := mods.verdict(p.opcode); reason != "" && p.tok == ';' {
		fault := Fault{Kind: Float, Line: line, Reason: reason, Instruction: fold(text), Function: p.function}
		p.findings = append(p.findings, finding{fault, p.loc})
	}
	p.expect(';')
}

// callOperands reads "[(RESULTS),] CALLEE [, (ARGUMENTS)] [, PROTOTYPE]". With
// a prototype the callee is a register. Without one it is a function, even if
// nothing declares it, as can happen in inline assembly.
func (p *parser) callOperands() {
	if p.tok == '(' {
		p.expression()
		p.expect(',')
	}
	at := p.site()
	callee := p.take(word)
	for p.accept(',') {
		if p.tok != '(' {
			p.operands()
			return
		}
		p.expression()
	}
	if !p.whole {
		return
	}
	if sym := p.symbols.declare(callee, false); !sym.defined {
		p.symbols.use(sym, at)
	}
}

// operands reads a list of expressions, which may be empty.
func (p *parser) operands() {
	if p.expression() == 0 {
		return
	}
	for p.accept(',') {
		if p.expression() == 0 {
			p.unexpected("an operand")
		}
	}
}

// expression reads one operand or initialiser, notes the symbols it uses and
// returns its length in tokens. It holds the text to two things: brackets
// match, and no value follows another without an operator. The second is what
// stops a missing semicolon from turning an instruction into operands.
func (p *parser) expression() int {
	open := p.brackets[:0] // the closing brackets that are due
	afterValue := false
	for n := 0; ; n++ {
		switch p.tok {
		case word, number:
			if afterValue {
				return p.endExpression(open, n)
			}
			if p.tok == word {
				if sym := p.symbols.undefined(p.text()); sym != nil {
					p.symbols.use(sym, p.site())
				}
			}
			afterValue = true
		case dotted: // %tid.x, .5, the type in a cast
			afterValue = true
		case '(':
			open, afterValue = append(open, ')'), false
		case '[':
			open, afterValue = append(open, ']'), false
		case '{':
			open, afterValue = append(open, '}'), false
		case ')', ']', '}':
			if len(open) == 0 || open[len(open)-1] != p.tok {
				return p.endExpression(open, n)
			}
			open = open[:len(open)-1]
			afterValue = p.tok != ')' // a value may follow a cast
		case ',':
			if len(open) == 0 {
				return p.endExpression(open, n)
			}
			afterValue = false
		case '+', '-', '*', '/', '%', '!', '~', '&', '|', '^', '<', '>', '=', '?', ':':
			afterValue = false
		default:
			return p.endExpression(open, n)
		}
		p.next()
	}
}

func (p *parser) endExpression(open []token, tokens int) int {
	if len(open) > 0 {
		p.expect(open[len(open)-1])
	}
	p.brackets = open
	return tokens
}

func (p *parser) site() site {
	return site{line: p.line, loc: p.loc, function: p.function, user: cmp.Or(p.function, p.variable)}
}
