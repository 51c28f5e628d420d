package guard

// Recorder writes one task's journal. The fields are a struct or map that
// becomes the row's JSON; they hold no secret and are not changed afterwards.
type Recorder interface {
	// Append adds a row without waiting for the disk.
	Append(rowType string, fields any)
	// Commit returns once the row, and each row before it, is on disk.
	Commit(rowType string, fields any) error
}
