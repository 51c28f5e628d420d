package model

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"hash"
	"image"
	_ "image/gif"  // for a picture's size
	_ "image/jpeg" // likewise
	_ "image/png"  // likewise
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Generous allowances, in tokens, for what a provider wraps around the text.
const (
	requestFrame = 1024 // includes its own instructions on calling tools
	partFrame    = 64   // a message, tool, call or result
	imageFrame   = 1536 // covers the providers that charge by the tile, or a fixed price
	largestImage = 65536
)

// Bound starts from the newest reply whose request is still, unchanged, the beginning of this one.
func (c *client) Bound(req Request) int64 {
	req = c.withOwnStates(req)
	prefixes := prefixDigests(req)
	total := int64(0)
	for i := len(req.Messages) - 1; i >= 0; i-- {
		m := req.Messages[i]
		total += c.messageBound(m)
		if m.State.prompt > 0 && m.State.asked == prefixes[i] {
			return total + m.State.prompt
		}
	}
	total += requestFrame + textBound(req.System)
	for _, t := range req.Tools {
		total += partFrame + textBound(t.Name) + textBound(t.Description) + textBound(string(t.schema()))
	}
	return total
}

func (c *client) messageBound(m Message) int64 {
	total := partFrame + textBound(m.Text) + c.imagesBound(m.Images) + m.State.hidden
	for _, call := range m.Calls {
		// Twice, since a provider may write the arguments out again with spaces, escapes or tags.
		total += partFrame + textBound(call.ID) + textBound(call.Name) + 2*textBound(string(call.Arguments))
	}
	for _, r := range m.Results {
		total += partFrame + textBound(r.CallID) + textBound(r.Text) + c.imagesBound(r.Images)
	}
	return total
}

// textBound rests on a token being at least one byte. Some tokenizers normalise first, which can lengthen text, and
// each byte that is not UTF-8 travels as three.
func textBound(text string) int64 {
	text = strings.Map(func(r rune) rune { return r }, text)
	return int64(max(len(text), len(norm.NFKC.String(text))))
}

// imagesBound allows a token for each 16 pixels square, which is finer than the vendors' grids.
func (c *client) imagesBound(images []Image) (total int64) {
	for _, img := range images {
		size, _, err := image.DecodeConfig(bytes.NewReader(img.Data))
		if err != nil || strings.Contains(c.name, "4o-mini") { // that model counts a picture 33 times over
			total += largestImage
			continue
		}
		total += min(imageFrame+int64(size.Width/16+1)*int64(size.Height/16+1), largestImage)
	}
	return total
}

type digest [sha256.Size]byte

// hasher writes each field after its length, so that different fields never give the same bytes.
type hasher struct{ hash.Hash }

func (h hasher) add(fields ...string) {
	for _, field := range fields {
		fmt.Fprintf(h, "%d:%s", len(field), field)
	}
}

func (h hasher) addImages(images []Image) {
	for _, img := range images {
		fmt.Fprintf(h, "image %d:", len(img.Data))
		h.Write(img.Data)
	}
}

func (h hasher) addMessage(m Message) {
	h.add("message", string(m.Role), m.Text)
	h.addImages(m.Images)
	for _, call := range m.Calls {
		h.add("call", call.ID, call.Name, string(call.Arguments))
	}
	for _, r := range m.Results {
		h.add("result", r.CallID, r.flagged())
		h.addImages(r.Images)
	}
}

func (c *client) turnDigest(m Message) digest {
	h := hasher{sha256.New()}
	h.add(c.base, c.name, fmt.Sprintf("%T", c.format))
	h.addMessage(m)
	return h.digest()
}

func (h hasher) digest() digest { return digest(h.Sum(nil)) }

// newPrefix has taken in all of a request that comes before its messages.
func newPrefix(req Request) hasher {
	h := hasher{sha256.New()}
	h.add(req.System)
	for _, t := range req.Tools {
		h.add("tool", t.Name, t.Description, string(t.Schema))
	}
	return h
}

// addSent tells a message that goes with its reasoning from the same one without.
func (h hasher) addSent(m Message) {
	h.addMessage(m)
	h.add(fmt.Sprint(m.State.hidden))
}

// prefixDigests has, at i, the digest of the request cut to its first i messages.
func prefixDigests(req Request) []digest {
	h := newPrefix(req)
	digests := []digest{h.digest()}
	for _, m := range req.Messages {
		h.addSent(m)
		digests = append(digests, h.digest())
	}
	return digests
}
