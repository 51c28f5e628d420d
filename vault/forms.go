package vault

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"unicode/utf16"
)

// Marker stands in for a secret. It needs no escaping in JSON, HTML or a header.
const Marker = "[masked]"

// numberMarker stands in for a secret of digits alone, which JSON may hold bare.
const numberMarker = "999999999999"

const (
	minSecret     = 4  // a shorter value is found in any text
	minEncoded    = 6  // and so is a shorter run of base64
	maxIdentifier = 12 // digits
	minKey        = 16
)

// form is one encoding of a secret. Any of its characters may be escaped too.
type form struct {
	text   string
	marker string
	wraps  bool // lines may break anywhere in it
}

// worthMasking leaves out values that would shred replies and protect nothing:
// tiny ones, and an account number that comes with a real key.
func worthMasking(secrets map[string]string) []string {
	hasKey := false
	for _, value := range secrets {
		hasKey = hasKey || len(value) >= minKey
	}
	var values []string
	for _, value := range secrets {
		identifier := hasKey && len(value) <= maxIdentifier && isNumber(value)
		if len(value) >= minSecret && !identifier {
			values = append(values, value)
		}
	}
	return values
}

func isNumber(value string) bool { return strings.Trim(value, "0123456789") == "" }

func formsOf(secret string) []form {
	inHex := hex.EncodeToString([]byte(secret))
	forms := []form{{text: secret, marker: Marker}, {inHex, Marker, true}, {strings.ToUpper(inHex), Marker, true}}
	if isNumber(secret) {
		forms[0].marker = numberMarker
	}
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		forms = append(forms, form{text: inUTF16(secret, order), marker: inUTF16(Marker, order)})
	}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for offset := range 3 {
			// Keep the characters that depend on no byte before or after the secret.
			text := encoding.EncodeToString(append(make([]byte, offset), secret...))
			if text = text[(offset*8+5)/6 : (offset+len(secret))*8/6]; len(text) >= minEncoded {
				forms = append(forms, form{text, Marker, true})
			}
		}
	}
	return forms
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}
