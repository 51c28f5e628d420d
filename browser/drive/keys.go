package drive

import (
	"runtime"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/chromedp/kb"

	"gatehouse/sandbox/fault"
)

// key is a key of a US keyboard, with what it types.
type key struct {
	name, code, text string
	number           int64 // its Windows virtual key code, which pages see as keyCode
	shifted          bool
	bit              int64 // if it is a modifier
}

const altBit, controlBit, metaBit, shiftBit = 1, 2, 4, 8

var modifiers = map[string]key{
	"alt":     {name: "Alt", code: "AltLeft", number: 18, bit: altBit},
	"control": {name: "Control", code: "ControlLeft", number: 17, bit: controlBit},
	"meta":    {name: "Meta", code: "MetaLeft", number: 91, bit: metaBit},
	"shift":   {name: "Shift", code: "ShiftLeft", number: 16, bit: shiftBit},
}

var aliases = map[string]string{
	"ctrl": "control", "cmd": "meta", "option": "alt", "esc": "escape", "return": "enter", "del": "delete",
	"up": "arrowup", "down": "arrowdown", "left": "arrowleft", "right": "arrowright",
	"altleft": "alt", "controlleft": "control", "metaleft": "meta", "shiftleft": "shift",
}

func canonical(name string) string {
	name = strings.ToLower(name)
	switch alias := aliases[name]; {
	case alias != "":
		return alias
	case name == "controlormeta" && runtime.GOOS == "darwin":
		return "meta"
	case name == "controlormeta":
		return "control"
	}
	return name
}

func modifierNamed(name string) (key, bool) {
	k, ok := modifiers[canonical(name)]
	return k, ok
}

func fromTable(k *kb.Key) key {
	return key{name: k.Key, code: k.Code, text: k.Text, number: k.Windows, shifted: k.Shift}
}

// namedKeys has each key under its name and its code, in lower case.
var namedKeys = sync.OnceValue(func() map[string]key {
	named := map[string]key{}
	for _, k := range kb.Keys {
		if !k.Shift && k.Code != "" {
			named[strings.ToLower(k.Code)] = fromTable(k)
		}
	}
	for _, k := range kb.Keys {
		if name := strings.ToLower(k.Key); len(name) > 1 && named[name].name == "" {
			named[name] = fromTable(k)
		}
	}
	return named
})

// keyFor returns the key that types a character. The table files keys such as
// ArrowDown under letters outside ASCII, so those letters must not be looked up in it.
func keyFor(character rune) key {
	if character == '\n' {
		character = '\r'
	}
	if k := kb.Keys[character]; k != nil && character < utf8.RuneSelf {
		return fromTable(k)
	}
	return key{name: string(character), text: string(character)}
}

// chord is a key, pressed while others are held.
type chord struct {
	held []key
	key  key
}

// parseChord reads such as "a", "ArrowLeft", "Control+Shift+a" or "Shift++".
func parseChord(text string) (c chord, err error) {
	rest := text
	for len(rest) > 1 {
		name, after, found := strings.Cut(rest, "+")
		held, ok := modifierNamed(name)
		if !found || !ok || c.bits()&held.bit != 0 {
			break
		}
		c.held, rest = append(c.held, held), after
	}
	character, size := utf8.DecodeRuneInString(rest)
	var ok bool
	if size == len(rest) && character != utf8.RuneError {
		c.key, ok = keyFor(character), true
	} else if c.key, ok = modifierNamed(rest); !ok {
		c.key, ok = namedKeys()[canonical(rest)]
	}
	if !ok {
		return c, fault.New(fault.Invalid, "%.40q is no key. Give one character, or a name such as Enter, ArrowLeft or Control+a. For text, use browser_type.", text)
	}
	if c.bits()&shiftBit != 0 {
		c.key = withShift(c.key)
	}
	return c, nil
}

func withShift(k key) key {
	for character := '!'; character < unicode.MaxASCII; character++ {
		if other := keyFor(character); other.shifted && other.code == k.code {
			return other
		}
	}
	return k
}

func (c chord) bits() (bits int64) {
	for _, held := range c.held {
		bits |= held.bit
	}
	return bits
}

// clipboardUse returns "copy", "cut" or "paste" if the chord is that on any system.
func (c chord) clipboardUse() string {
	command, shift := c.bits()&(controlBit|metaBit) != 0, c.bits()&shiftBit != 0
	switch code := c.key.code; {
	case c.key.name == "Paste", command && code == "KeyV", shift && code == "Insert":
		return "paste"
	case c.key.name == "Cut", command && code == "KeyX", shift && code == "Delete":
		return "cut"
	case c.key.name == "Copy", command && (code == "KeyC" || code == "Insert"):
		return "copy"
	}
	return ""
}

// commands names what the chord does in a text field. On macOS that is the menu
// bar's work, which input sent this way never passes.
func (c chord) commands() []string {
	command := map[string]string{"a": "selectAll", "z": "undo", "Z": "redo"}[c.key.name]
	if runtime.GOOS != "darwin" || command == "" || c.bits()&(controlBit|metaBit) == 0 {
		return nil
	}
	return []string{command}
}
