package notation

// cursor consumes a text from its start.
type cursor struct{ rest []byte }

func (c *cursor) done() bool { return len(c.rest) == 0 }

// peek returns the byte at an index, or 0 past the end.
func (c *cursor) peek(i int) byte {
	if i < len(c.rest) {
		return c.rest[i]
	}
	return 0
}

func (c *cursor) take(n int) []byte {
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

// skip consumes the first of some texts that comes next, and reports whether one does.
func (c *cursor) skip(choices ...string) bool {
	for _, choice := range choices {
		if c.peek(0) == choice[0] && len(c.rest) >= len(choice) && string(c.rest[:len(choice)]) == choice {
			c.take(len(choice))
			return true
		}
	}
	return false
}

func (c *cursor) spaces() (skipped bool) {
	for c.skip(" ", "\u00a0", "\u202f") {
		skipped = true
	}
	return skipped
}

// sign consumes a plus or a minus, and returns 1 or -1. It returns 0 if there is none.
func (c *cursor) sign() int {
	switch {
	case c.skip("-", "−"):
		return -1
	case c.skip("+"):
		return 1
	}
	return 0
}

func (c *cursor) digits() []byte {
	n := 0
	for n < len(c.rest) && isDigit(c.rest[n]) {
		n++
	}
	return c.take(n)
}

// word consumes letters, and appends them in lower case if they fit.
func (c *cursor) word(dst []byte) []byte {
	n := 0
	for isLetter(c.peek(n)) {
		n++
	}
	return lower(dst, c.take(n))
}

// valueOf is right for up to nine digits.
func valueOf(digits []byte) (n int) {
	for _, digit := range digits {
		n = n*10 + int(digit-'0')
	}
	return n
}
