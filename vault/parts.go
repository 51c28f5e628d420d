package vault

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// items is a keychain: short texts by name, each replaced atomically.
type items interface {
	get(name string) (string, error)
	set(name, text string) error
	remove(name string) error
}

// parts stores values of any size in items. The item NAME holds either
// "v1 whole BASE64" or "v1 split SLOT COUNT SHA256", whose parts are the items
// NAME#SLOT0, NAME#SLOT1 and so on. An update fills the slot that is not in use
// and then rewrites NAME, so until that moment the old value is whole.
type parts struct {
	items items
	size  int
}

const (
	wholePrefix = "v1 whole "
	splitFormat = "v1 split %s %d %s"
	readTries   = 3
)

var (
	slots   = [2]string{"a", "b"}
	errTorn = errors.New("a part of the secret is missing from the keychain: connect again")
)

func partName(name, slot string, index int) string { return fmt.Sprintf("%s#%s%d", name, slot, index) }

func checksum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func (p parts) get(name string) ([]byte, error) {
	text, err := p.text(name)
	// Another process may have updated the value between two of its parts.
	for try := 1; try < readTries && errors.Is(err, errTorn); try++ {
		text, err = p.text(name)
	}
	if err != nil {
		return nil, err
	}
	value, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, errors.New("the keychain's item is damaged: connect again")
	}
	return value, nil
}

func (p parts) text(name string) (string, error) {
	head, err := p.items.get(name)
	if text, whole := strings.CutPrefix(head, wholePrefix); err != nil || whole {
		return text, err
	}
	var slot, sum string
	var count int
	if _, err := fmt.Sscanf(head, splitFormat, &slot, &count, &sum); err != nil {
		return "", errors.New("the keychain's item was edited, or written by a newer version of Gatehouse: update, or connect again")
	}
	var text strings.Builder
	for index := range count {
		part, err := p.items.get(partName(name, slot, index))
		if errors.Is(err, ErrNotFound) {
			return "", errTorn
		} else if err != nil {
			return "", err
		}
		text.WriteString(part)
	}
	if checksum(text.String()) != sum {
		return "", errTorn
	}
	return text.String(), nil
}

func (p parts) set(name string, value []byte) error {
	old, err := p.items.get(name)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	free, used := slots[0], slots[1]
	if strings.HasPrefix(old, "v1 split "+free) {
		free, used = used, free
	}
	if err := p.clear(name, free); err != nil {
		return err
	}
	text := base64.StdEncoding.EncodeToString(value)
	head := wholePrefix + text
	if len(text) > p.size {
		count := 0
		for part := range slices.Chunk([]byte(text), p.size) {
			if err := p.items.set(partName(name, free, count), string(part)); err != nil {
				return err
			}
			count++
		}
		head = fmt.Sprintf(splitFormat, free, count, checksum(text))
	}
	if err := p.items.set(name, head); err != nil {
		return err
	}
	// The new value is in force. What cannot be cleared now, the next update clears.
	_ = p.clear(name, used)
	return nil
}

func (p parts) remove(name string) error {
	err := p.items.remove(name)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	for _, slot := range slots {
		if err := p.clear(name, slot); err != nil {
			return err
		}
	}
	return err
}

// clear removes a slot's parts, last first, so that an interruption leaves no
// hole behind which others could hide.
func (p parts) clear(name, slot string) error {
	count := 0
	for ; ; count++ {
		if _, err := p.items.get(partName(name, slot, count)); errors.Is(err, ErrNotFound) {
			break
		} else if err != nil {
			return err
		}
	}
	for index := count - 1; index >= 0; index-- {
		if err := p.items.remove(partName(name, slot, index)); err != nil {
			return err
		}
	}
	return nil
}
