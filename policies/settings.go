package policies

import "time"

// Settings holds what applies to every workspace, with defaults filled in.
type Settings struct {
	Hash string // hex SHA-256 of the file's bytes; empty if there is no file

	AskTimeout   time.Duration
	PendingAfter time.Duration
	GlobalCap    Money
	Ledger       string // the URL of the fleet's ledger; empty if there is none
	Member       string // the role there, if the URL names none
	FleetCap     *Money // lowers the cap that the ledger has; nil if not set
	Model        Model
	BrowserPath  string
	Proxy        string // empty means the environment's
	JournalKeep  time.Duration
	Theme        string // "light" or "dark"; empty means the system's
}

// Model is the built-in agent's language model.
type Model struct {
	Provider, Name, BaseURL string
	API                     string      // "responses" or "chat"; empty means by the base URL
	Context                 int64       // the most tokens in a request; 0 for the default
	Price                   *ModelPrice // nil unless the file sets one
	// NoDiscount is set under a team's caps, which a Price below the built-in one would lift.
	NoDiscount bool
}

// ModelPrice is the price of a million tokens.
type ModelPrice struct {
	Input, Output, CacheRead, CacheWrite Money
}
