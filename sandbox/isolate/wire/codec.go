package wire

import "encoding/binary"

// copyBelow is the size under which copying a field costs less than a second write.
const copyBelow = 32 << 10

// codec reads or writes fields, so that each message lists its own only once.
type codec struct {
	reading, failed bool
	buf, tail       []byte
}

func (c *codec) number(n *int64) {
	if !c.reading {
		c.buf = binary.AppendVarint(c.buf, *n)
		return
	}
	value, size := binary.Varint(c.buf)
	if size <= 0 {
		c.failed = true
		return
	}
	*n, c.buf = value, c.buf[size:]
}

func (c *codec) flag(b *bool) {
	var n int64
	if *b {
		n = 1
	}
	c.number(&n)
	*b = n != 0
}

// count handles the number of bytes or items that follow, which cannot exceed what is left.
func (c *codec) count(length int) int {
	n := int64(length)
	c.number(&n)
	if c.reading && (c.failed || n < 0 || n > int64(len(c.buf))) {
		c.failed = true
		return 0
	}
	return int(n)
}

func (c *codec) take(n int) (field []byte) {
	field, c.buf = c.buf[:n:n], c.buf[n:]
	return field
}

func (c *codec) text(s *string) {
	n := c.count(len(*s))
	if c.reading {
		*s = string(c.take(n))
	} else {
		c.buf = append(c.buf, *s...)
	}
}

// body must be a message's last field.
func (c *codec) body(b *[]byte) {
	switch n := c.count(len(*b)); {
	case n == 0:
	case c.reading:
		*b = c.take(n)
	case n < copyBelow:
		c.buf = append(c.buf, *b...)
	default:
		c.tail = *b
	}
}

func (c *codec) pairs(list *[][2]string, most int) {
	n := c.count(len(*list))
	if c.reading && n > most {
		c.failed = true
		return
	}
	if c.reading && n > 0 {
		*list = make([][2]string, n)
	}
	for i := range *list {
		c.text(&(*list)[i][0])
		c.text(&(*list)[i][1])
	}
}
