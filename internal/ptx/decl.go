package ptx

import "slices"

var (
	linkages = []string{".visible", ".extern", ".weak", ".common"}
	spaces   = []string{".reg", ".param", ".global", ".const", ".shared", ".local", ".tex"}
)

// oneOf moves over the current token and returns it, if it is among names.
func (p *parser) oneOf(names ...string) string {
	i := slices.IndexFunc(names, p.is)
	if i < 0 {
		return ""
	}
	p.next()
	return names[i]
}

// declaration reads a function's header, or a list of variables.
func (p *parser) declaration() {
	d := decl{line: p.line}
	d.linkage = p.oneOf(linkages...)
	if d.kind = p.oneOf(".entry", ".func"); d.kind != "" {
		p.header(d)
		return
	}
	p.variableType(&d)
	d.defined = d.linkage != ".extern"
	for more := true; more; more = p.accept(',') {
		v := p.declarator(d)
		p.variable = v.name
		if p.accept('=') {
			if p.tok == ',' || p.tok == ';' {
				p.unexpected("a value")
			}
			v.value = p.constant()
		}
		if p.tok != ',' && p.tok != ';' {
			p.unexpected(`";"`)
		}
		if p.inBody() && v.linkage == "" {
			p.symbols.hide(v.name)
		} else {
			p.record(v)
		}
	}
	p.expect(';')
}

// record adds d to the module, unless it was not read whole.
func (p *parser) record(d decl) {
	if !p.whole {
		return
	}
	p.decls = append(p.decls, d)
	// The launch itself provides an .extern .shared array.
	sym := p.symbols.declare(d.name, d.defined || d.kind == ".shared")
	sym.variable = !d.isFunction()
}

// header reads a function as far as its ";", or into its body.
func (p *parser) header(d decl) {
	outer := p.function
	results := p.signature(&d)
	if outer == "" {
		p.function = d.name
	}
	p.tuning()
	d.defined = p.tok == '{' && !p.inBody()
	if !d.defined {
		p.expect(';')
		p.record(d)
		p.function = outer
		return
	}
	p.record(d)
	p.openBlock()
	for _, param := range slices.Concat(results, d.params) {
		p.symbols.hide(param.name)
	}
}

// signature reads "[(RESULTS)] NAME [(PARAMETERS)]" into d, and returns the
// results.
func (p *parser) signature(d *decl) []decl {
	p.attribute()
	results := p.parameters()
	d.name = p.take(word)
	d.params = p.parameters()
	return results
}

func (p *parser) parameters() []decl {
	if !p.accept('(') || p.accept(')') {
		return nil
	}
	var params []decl
	for more := true; more; more = p.accept(',') {
		var d decl
		p.variableType(&d)
		params = append(params, p.declarator(d))
	}
	p.expect(')')
	return params
}

// tuning passes over what may follow a signature: .noreturn, .maxntid 256, 1, 1
// and their kin. They are known by shape, as each PTX version adds more.
func (p *parser) tuning() {
	for p.tok == dotted {
		switch {
		case p.is(".pragma"):
			p.pragma()
		case slices.ContainsFunc(linkages, p.is), slices.ContainsFunc(spaces, p.is), p.is(".entry"), p.is(".func"):
			return
		default:
			p.next()
			for p.accept(number) {
				p.accept(',')
			}
		}
	}
}

// attribute passes over such as ".attribute(.unified(1, 2))".
func (p *parser) attribute() bool {
	if p.oneOf(".attribute") == "" {
		return false
	}
	p.expect('(')
	p.operands()
	p.expect(')')
	return true
}

// variableType reads all that comes between a linkage and a variable's name.
func (p *parser) variableType(d *decl) {
	d.count = 1
	for p.tok == dotted {
		if p.attribute() {
			continue
		}
		if space := p.oneOf(spaces...); space != "" {
			if d.kind == "" { // a later one says where a .ptr points
				d.kind = space
			}
			continue
		}
		switch string(p.text()) {
		case ".align":
			p.next()
			p.expect(number)
		case ".v2", ".v4", ".v8":
			d.count, d.array = uint64(p.text()[2]-'0'), true
			p.next()
		case ".ptr":
			p.next()
		default:
			if d.kind == "" || d.typ != "" {
				p.unexpected("a declaration")
			}
			d.typ = p.take(dotted)
		}
	}
	if d.kind == "" || d.typ == "" {
		p.unexpected("a state space and a type")
	}
}

// declarator reads a name, with its <N> or dimensions, and gives it d's type.
func (p *parser) declarator(d decl) decl {
	d.name = p.take(word)
	if p.accept('<') {
		p.expect(number)
		p.expect('>')
	}
	for p.accept('[') {
		n, _ := parseInteger(p.constant()) // 0 stands for an unknown length
		d.count *= n
		d.array = true
		p.expect(']')
	}
	return d
}

// constant reads one expression, and returns it if it is a lone number.
func (p *parser) constant() string {
	var first string
	if p.tok == number {
		first = string(p.text())
	}
	if tokens := p.expression(); tokens != 1 {
		return ""
	}
	return first
}
