package vault

// Masker hides secrets other than services' credentials, in the same encodings
// as Accounts does. The zero value is ready, and it is safe for concurrent use.
type Masker struct {
	masker
}

// Add makes the masker know a secret. One of under four bytes is ignored.
func (m *Masker) Add(secret string) { m.learn(map[string]string{"": secret}) }

// Mask returns text with each known secret replaced.
func (m *Masker) Mask(text string) string {
	if m.index.Load() == nil {
		return text
	}
	return string(m.mask([]byte(text)))
}
