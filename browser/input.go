package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"gatehouse/browser/drive"
	"gatehouse/browser/sight"
	"gatehouse/sandbox/fault"
)

// input runs one tool that gives the page input.
func (b *Browser) input(ctx context.Context, tool string, args interface{ asking() Asking }, do func(context.Context, *visit) error) (Result, error) {
	return b.use(ctx, manner{tool: tool, Asking: args.asking(), acts: true}, func(v *visit) error {
		return v.actWithLeave(v.ctx, args, func(ctx context.Context) error { return do(ctx, v) })
	})
}

// Aim is the arguments of a tool that acts on one element.
type Aim struct {
	Target string `json:"target"`
	Asking
}

func (a Aim) target() string { return a.Target }

type aimed interface {
	asking() Asking
	target() string
}

func (b *Browser) inputAt(ctx context.Context, tool string, args aimed, do func(context.Context, *visit, sight.Element) error) (Result, error) {
	return b.input(ctx, tool, args, func(ctx context.Context, v *visit) error {
		element, err := v.aimAt(ctx, args.target())
		if err != nil {
			return err
		}
		return do(ctx, v, element)
	})
}

// aimAt finds an element for input. Its page would see the scrolling and the
// mouse that come before the input, so where data may go is checked now.
func (v *visit) aimAt(ctx context.Context, target string) (sight.Element, error) {
	element, err := v.element(ctx, target)
	if err == nil {
		err = v.checkFlow(element.Frame)
	}
	return element, err
}

// Clicking is the arguments of browser_click.
type Clicking struct {
	Aim
	Double    bool     `json:"doubleClick,omitempty"`
	Button    string   `json:"button,omitempty"`
	Modifiers []string `json:"modifiers,omitempty"`
}

// Click clicks an element.
func (b *Browser) Click(ctx context.Context, args Clicking) (Result, error) {
	return b.input(ctx, "browser_click", args, func(ctx context.Context, v *visit) error {
		element, err := v.aimAtForm(ctx, args.Target, nil)
		if err != nil {
			return err
		}
		return v.driver.Click(ctx, element, drive.Click{Button: args.Button, Double: args.Double, Modifiers: args.Modifiers})
	})
}

// Hover moves the mouse onto an element.
func (b *Browser) Hover(ctx context.Context, args Aim) (Result, error) {
	return b.inputAt(ctx, "browser_hover", args, func(ctx context.Context, v *visit, element sight.Element) error {
		return v.driver.Hover(ctx, element)
	})
}

// Typing is the arguments of browser_type.
type Typing struct {
	Aim
	Text   string `json:"text"`
	Submit bool   `json:"submit,omitempty"`
	Slowly bool   `json:"slowly,omitempty"`
}

// Type replaces the text of a field.
func (b *Browser) Type(ctx context.Context, args Typing) (Result, error) {
	return b.input(ctx, "browser_type", args, func(ctx context.Context, v *visit) (err error) {
		var field sight.Element
		if args.Submit {
			field, err = v.aimAtForm(ctx, args.Target, &args.Text)
		} else {
			field, err = v.aimAt(ctx, args.Target)
		}
		if err != nil {
			return err
		}
		v.noteTyped(field, args.Text)
		v.boundary.NoteText(field.Frame)
		return v.driver.Type(ctx, field, args.Text, drive.Typing{Submit: args.Submit, Slowly: args.Slowly})
	})
}

// Form is the arguments of browser_fill_form.
type Form struct {
	Fields []struct {
		Target string `json:"target"`
		Name   string `json:"name"`
		Type   string `json:"type"`
		Value  scalar `json:"value"`
	} `json:"fields"`
	Asking
}

// scalar is a string that a model may have written as a number or a boolean.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == '{' || data[0] == '[' || data[0] == 'n' {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

// FillForm fills several fields, in order.
func (b *Browser) FillForm(ctx context.Context, args Form) (Result, error) {
	return b.input(ctx, "browser_fill_form", args, func(ctx context.Context, v *visit) error {
		for i, field := range args.Fields {
			element, err := v.aimAt(ctx, field.Target)
			if err == nil {
				v.noteTyped(element, string(field.Value))
				v.boundary.NoteText(element.Frame)
				err = v.driver.FillField(ctx, element, field.Type, string(field.Value))
			}
			if known, ok := errors.AsType[*fault.Error](err); ok && ctx.Err() == nil {
				return known.Reworded("the field %.80q was not filled (the %d before it were): %s", field.Name, i, known.Message)
			} else if err != nil {
				v.result.Text = fmt.Sprintf("%d of the %d fields were filled.", i, len(args.Fields))
				return err
			}
		}
		return nil
	})
}

// Selection is the arguments of browser_select_option.
type Selection struct {
	Aim
	Values []string `json:"values"`
}

// SelectOption chooses options of a select element.
func (b *Browser) SelectOption(ctx context.Context, args Selection) (Result, error) {
	return b.inputAt(ctx, "browser_select_option", args, func(ctx context.Context, v *visit, element sight.Element) error {
		v.noteInput(strings.Join(args.Values, ", "))
		return v.driver.SelectOption(ctx, element, args.Values)
	})
}

// Key is the arguments of browser_press_key.
type Key struct {
	Key string `json:"key"`
	Asking
}

// movingKeys spell nothing. Any other key may, if only by pasting.
var movingKeys = []string{"Enter", "Tab", "Escape", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "PageUp", "PageDown", "Home", "End"}

// PressKey presses a key wherever the focus is.
func (b *Browser) PressKey(ctx context.Context, args Key) (Result, error) {
	return b.input(ctx, "browser_press_key", args, func(ctx context.Context, v *visit) error {
		// The focus may be in a password field, and a row for each key would spell it out.
		if utf8.RuneCountInString(strings.TrimPrefix(args.Key, "Shift+")) == 1 {
			v.noteInput("a character")
		} else {
			v.noteInput(args.Key)
		}
		v.givesText = !slices.Contains(movingKeys, strings.TrimPrefix(args.Key, "Shift+"))
		return v.driver.PressKey(ctx, v.tab, args.Key)
	})
}

// Dragging is the arguments of browser_drag.
type Dragging struct {
	From string `json:"startTarget"`
	To   string `json:"endTarget"`
	Asking
}

func (d Dragging) target() string { return d.From }

// Drag drags one element onto another.
func (b *Browser) Drag(ctx context.Context, args Dragging) (Result, error) {
	return b.inputAt(ctx, "browser_drag", args, func(ctx context.Context, v *visit, from sight.Element) error {
		to, err := v.aimAt(ctx, args.To)
		if err != nil {
			return err
		}
		return v.driver.Drag(ctx, from, to)
	})
}

// Point is the arguments of browser_mouse_click_xy.
type Point struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Button string  `json:"button,omitempty"`
	Count  int     `json:"clickCount"`
	Asking
}

// ClickAt clicks at a point of the viewport.
func (b *Browser) ClickAt(ctx context.Context, args Point) (Result, error) {
	return b.input(ctx, "browser_mouse_click_xy", args, func(ctx context.Context, v *visit) error {
		v.noteInput(fmt.Sprintf("%g,%g", args.X, args.Y))
		return v.driver.ClickAt(ctx, v.tab, args.X, args.Y, drive.Click{Button: args.Button, Double: args.Count > 1})
	})
}

// Stroke is the arguments of browser_mouse_drag_xy.
type Stroke struct {
	StartX float64 `json:"startX"`
	StartY float64 `json:"startY"`
	EndX   float64 `json:"endX"`
	EndY   float64 `json:"endY"`
	Asking
}

// DragAt drags from one point of the viewport to another.
func (b *Browser) DragAt(ctx context.Context, args Stroke) (Result, error) {
	return b.input(ctx, "browser_mouse_drag_xy", args, func(ctx context.Context, v *visit) error {
		v.noteInput(fmt.Sprintf("%g,%g to %g,%g", args.StartX, args.StartY, args.EndX, args.EndY))
		return v.driver.DragAt(ctx, v.tab, args.StartX, args.StartY, args.EndX, args.EndY)
	})
}

// Scroll is the arguments of browser_mouse_wheel.
type Scroll struct {
	X float64 `json:"deltaX"`
	Y float64 `json:"deltaY"`
	Asking
}

// Wheel turns the mouse wheel.
func (b *Browser) Wheel(ctx context.Context, args Scroll) (Result, error) {
	return b.input(ctx, "browser_mouse_wheel", args, func(ctx context.Context, v *visit) error {
		if err := v.checkFlow(v.tab.Main); err != nil {
			return err
		}
		return v.driver.Wheel(ctx, v.tab, args.X, args.Y)
	})
}

// Reply is the arguments of browser_handle_dialog.
type Reply struct {
	Accept bool   `json:"accept"`
	Text   string `json:"promptText"`
	Asking
}

// HandleDialog answers an alert, a confirm or a prompt.
func (b *Browser) HandleDialog(ctx context.Context, args Reply) (Result, error) {
	return b.input(ctx, "browser_handle_dialog", args, func(ctx context.Context, v *visit) error {
		v.noteInput(strings.TrimSpace(fmt.Sprintf("accept=%t %s", args.Accept, args.Text)))
		if dialog := v.driver.Dialog(v.tab); dialog != nil && args.Text != "" {
			v.givesText = true
			if err := v.beforeInput(cmp.Or(dialog.Frame, dialog.Tab.Main)); err != nil {
				return err
			}
		}
		return v.driver.HandleDialog(ctx, v.tab, args.Accept, args.Text)
	})
}
