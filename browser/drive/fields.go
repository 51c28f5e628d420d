package drive

import (
	"context"
	"strings"
	"unicode/utf8"

	"gatehouse/browser/sight"
	"gatehouse/sandbox/fault"
)

const (
	mostText = 1 << 20 // bytes typed or pasted at once
	mostKeys = 2000    // characters typed one at a time
)

// Typing says how to type.
type Typing struct {
	Submit bool // press Enter afterwards
	Slowly bool // press a key for each character
}

// verdict is what fields.js made of a request.
type verdict struct {
	spot
	Refusal string `json:"refusal"` // why waiting will not help
	Done    bool   `json:"done"`    // the field has its value, and needs no keys
}

// ask calls a function of fields.js on an element.
func (d *Driver) ask(ctx context.Context, e sight.Element, function string, argument any) (v verdict, err error) {
	if err := e.Frame.Call(ctx, &v, `(name, ...a) => driveFields[name](...a)`, function, e.Object, argument); err != nil {
		return v, elementError(ctx, err)
	}
	if v.Refusal != "" {
		return v, fault.New(fault.Invalid, "%s", d.clip(v.Refusal, 2*mostLine))
	}
	return v, nil
}

// edit is ask for a function that changes a field, once that is ready.
func (d *Driver) edit(ctx context.Context, e sight.Element, function string, argument any) (v verdict, err error) {
	_, err = d.retry(ctx, e, func(attempt int) (spot, error) {
		at, err := locate(ctx, e, toEdit, attempt)
		if err != nil || at.Problem != "" {
			return at, err
		}
		if err := d.admit(e.Frame); err != nil {
			return at, err
		}
		v, err = d.ask(ctx, e, function, argument)
		return v.spot, err
	})
	return v, err
}

// Type replaces what a field holds with text. No error repeats the text, which may be a secret.
func (d *Driver) Type(ctx context.Context, e sight.Element, text string, how Typing) error {
	if len(text) > mostText || how.Slowly && utf8.RuneCountInString(text) > mostKeys {
		return fault.New(fault.Limit, "The text is too long: at most %d MiB can be typed, or %d characters slowly.", mostText>>20, mostKeys)
	}
	v, err := d.edit(ctx, e, "prepare", text)
	if err != nil {
		return err
	}
	tab := e.Frame.Tab
	if !v.Done {
		if err := d.enter(ctx, e, text, how.Slowly); err != nil {
			return err
		}
	}
	if how.Submit {
		return d.press(ctx, tab, chord{key: keyFor('\n')})
	}
	return nil
}

// enter sends text to the frame of a field that has the focus, and to no other.
func (d *Driver) enter(ctx context.Context, e sight.Element, text string, slowly bool) error {
	tab := e.Frame.Tab
	focused := func() error {
		frame, err := d.focusedFrame(ctx, tab)
		if err == nil && frame != e.Frame {
			return fault.New(fault.Invalid, "The page moved the focus to another frame, so the typing was stopped. Take a snapshot, and try again.")
		}
		return err
	}
	if !slowly || text == "" {
		if err := focused(); err != nil {
			return err
		}
		return insert(ctx, tab, text)
	}
	document := e.Frame.Document().Number
	for _, character := range strings.ReplaceAll(text, "\r\n", "\n") {
		if err := focused(); err != nil {
			return err
		}
		if e.Frame.Document().Number != document {
			return fault.New(fault.Invalid, "The page was left before all of the text was typed. Take a snapshot.")
		}
		if _, err := sendChord(tab, chord{key: keyFor(character)})(ctx); err != nil {
			return err
		}
	}
	return nil
}

// SelectOption selects the options of a select element that have those values or labels.
func (d *Driver) SelectOption(ctx context.Context, e sight.Element, values []string) error {
	_, err := d.edit(ctx, e, "select", append([]string{}, values...))
	return err
}

// FillField gives a value to a textbox, checkbox, radio, combobox or slider.
func (d *Driver) FillField(ctx context.Context, e sight.Element, kind, value string) error {
	if err := d.usable(e.Frame.Tab); err != nil {
		return err
	}
	switch kind {
	case "textbox", "slider":
		return d.Type(ctx, e, value, Typing{})
	case "checkbox", "radio":
		return d.check(ctx, e, value)
	case "combobox":
		v, err := d.ask(ctx, e, "takesText", nil)
		if err != nil {
			return err
		} else if v.Done {
			return d.Type(ctx, e, value, Typing{})
		}
		return d.SelectOption(ctx, e, []string{value})
	}
	return fault.New(fault.Invalid, "A field's type must be textbox, checkbox, radio, combobox or slider.")
}

func (d *Driver) check(ctx context.Context, e sight.Element, value string) error {
	want := strings.EqualFold(value, "true")
	if !want && !strings.EqualFold(value, "false") {
		return fault.New(fault.Invalid, `The value of a checkbox or a radio button must be "true" or "false".`)
	}
	if v, err := d.ask(ctx, e, "checked", want); err != nil || v.Done {
		return err
	}
	if err := d.Click(ctx, e, Click{}); err != nil {
		return err
	}
	// A page may show the change only after a moment, or replace the element or itself.
	_, err := d.retry(ctx, e, func(int) (spot, error) {
		if v, err := d.ask(ctx, e, "checked", want); err != nil || v.Done || v.Gone {
			return spot{}, nil //nolint:nilerr // the element went with its document, after the click
		}
		return spot{Problem: "was clicked, but has not changed"}, nil
	})
	return err
}
