package browser

// IsOpen reports whether Chrome is running.
func (b *Browser) IsOpen() bool { return b.current() != nil }
