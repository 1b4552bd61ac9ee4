package ptx

// A symbol is a module-level name, with its uses while it had no definition.
type symbol struct {
	name     string
	defined  bool
	variable bool
	hidden   int // how many open scopes declare the same name
	first    site
	users    []string
}

// A site is a place where a symbol is used.
type site struct {
	line     int
	loc      loc
	function string // "" outside a function
	user     string // the function, or else the variable being initialised
}

// symbols follows names from their declaration to their definition.
type symbols struct {
	byName map[string]*symbol
	used   []*symbol // in order of first use
	hiding []*symbol // hidden by the open scopes, innermost last

	// initial marks the first bytes of the names that were ever undefined.
	// Most operands are registers, and this spares them the map.
	initial [256]bool
}

func (s *symbols) declare(name string, defined bool) *symbol {
	sym := s.byName[name]
	if sym == nil {
		sym = &symbol{name: name}
		s.byName[name] = sym
	}
	if defined {
		sym.defined = true
	} else {
		s.initial[name[0]] = true
	}
	return sym
}

// undefined returns the symbol that name stands for here, if it still lacks a
// definition.
func (s *symbols) undefined(name []byte) *symbol {
	if !s.initial[name[0]] {
		return nil
	}
	if sym := s.byName[string(name)]; sym != nil && !sym.defined && sym.hidden == 0 {
		return sym
	}
	return nil
}

// use records a use of sym. One user's uses are adjacent in the text, so
// comparing with the last is enough to list each once.
func (s *symbols) use(sym *symbol, at site) {
	if len(sym.users) == 0 {
		sym.first = at
		s.used = append(s.used, sym)
	} else if sym.users[len(sym.users)-1] == at.user {
		return
	}
	if sym.first.function == "" && at.function != "" {
		sym.first = at // only code has a line of C to show
	}
	sym.users = append(sym.users, at.user)
}

// hide makes name stand for something local until its scope is left.
func (s *symbols) hide(name string) {
	if sym := s.byName[name]; sym != nil {
		sym.hidden++
		s.hiding = append(s.hiding, sym)
	}
}

// A scope is a block's place in the stack of hidden names.
type scope int

func (s *symbols) enter() scope { return scope(len(s.hiding)) }

func (s *symbols) leave(sc scope) {
	for _, sym := range s.hiding[sc:] {
		sym.hidden--
	}
	s.hiding = s.hiding[:sc]
}
