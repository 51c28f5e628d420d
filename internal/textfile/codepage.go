package textfile

// LooksCyrillic tells Windows-1251 from Windows-1252, in text that is not UTF-8.
// Cyrillic words are runs of high bytes, while a Western word has one here and
// there among ASCII letters.
func LooksCyrillic(data []byte) bool {
	balance := 0
	for i := 1; i < len(data); i++ {
		switch low, high := min(data[i-1], data[i]), max(data[i-1], data[i]); {
		case low >= 0xc0:
			balance++
		case high >= 0xc0 && low|0x20 >= 'a' && low|0x20 <= 'z':
			balance--
		}
	}
	return balance > 0
}
