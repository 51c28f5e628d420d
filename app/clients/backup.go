package clients

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"gatehouse/internal/atomicfile"
)

// backups is the folder, in the home, of one file's copies. They may hold other servers' keys, so they are private.
type backups struct{ dir, name string }

// record is what undoing needs, besides the file as it was before Gatehouse was added.
type record struct {
	Version int  `json:"version"`
	Made    bool `json:"made"` // there was no file
	// Written is the hash of the file for as long as nobody else has changed it.
	Written string `json:"written"`
}

func hash(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (s Setup) backups(c Client) backups {
	return backups{filepath.Join(s.Home.Data, "clients", c.ID+"-"+hash([]byte(c.File))[:8]), filepath.Base(c.File)}
}

func (b backups) original() string { return filepath.Join(b.dir, "original-"+b.name) }
func (b backups) previous() string { return filepath.Join(b.dir, "previous-"+b.name) }
func (b backups) record() string   { return filepath.Join(b.dir, "record.json") }

// recall returns the record and the original file, which is nil if either is missing or damaged.
func (b backups) recall(c Client) (r record, original *file) {
	noted, recordErr := os.ReadFile(b.record())
	data, err := os.ReadFile(b.original())
	if errors.Join(recordErr, err, json.Unmarshal(noted, &r)) != nil {
		return record{}, nil
	}
	original, _ = c.load(data)
	return r, original
}

func (b backups) keep(path string, data []byte) error {
	err := os.MkdirAll(b.dir, 0o700)
	if err == nil {
		err = atomicfile.Write(path, data)
	}
	if err != nil {
		return fmt.Errorf("keep a backup, without which nothing is changed: %w", err)
	}
	return nil
}

// beforeAdding keeps a file that is about to become after. If it has no entry of ours yet, it is the new original.
func (b backups) beforeAdding(f, after *file, ours bool) error {
	r, original := b.recall(f.Client)
	if original == nil || !ours {
		if err := b.keep(b.original(), f.data); err != nil {
			return err
		}
		r = record{Version: 1, Made: f.missing, Written: hash(f.data)}
	}
	if r.Written == hash(f.data) {
		r.Written = hash(after.data)
	} else {
		r.Written = ""
	}
	noted, err := json.Marshal(r)
	return errors.Join(err, b.keep(b.previous(), f.data), b.keep(b.record(), noted))
}
