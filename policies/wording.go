package policies

// NearestName returns the name that word is most likely a slip for.
func NearestName(word string, names []string) string { return nearest(word, names) }

// TOMLString spells any text as one TOML string.
func TOMLString(text string) string { return spellString(text) }
