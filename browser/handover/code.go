package handover

import (
	"context"
	"strings"
	"unicode"

	"gatehouse/browser/sight"
	"gatehouse/browser/tabs"
	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

const maxCode = 256

func (h *HandOver) enterCode(ctx context.Context, human *guard.Human, target *sight.Element) (string, error) {
	if target == nil {
		return "", fault.New(fault.Invalid, "a code needs a target: the ref of the field that it goes into")
	}
	document := target.Frame.Document()
	human.Origin, human.Field = originOf(document), plain.Clip(h.config.Secrets.Mask(target.Label), 200)
	if human.Origin == "" || !isFieldOf(ctx, *target, document) {
		return "", fault.New(fault.Invalid, "the target is not a text field of a site's page. Take a snapshot, and give the ref of the code's field")
	}
	permit, err := h.authorize(ctx, "Enter a code at "+human.Origin, human)
	if err != nil {
		return "", err
	}
	err = h.typeCode(ctx, *target, document, strings.TrimSpace(permit.Answer().Code))
	permit.Finish(guard.Outcome{Err: err})
	if err != nil {
		return "", err
	}
	return "The person's code is in the field. It is not shown to you; submit it if the page has not.", nil
}

func (h *HandOver) typeCode(ctx context.Context, field sight.Element, document tabs.Document, code string) error {
	if code == "" || len(code) > maxCode || strings.ContainsFunc(code, unicode.IsControl) {
		return fault.New(fault.Invalid, "the answer had no code (one line, of up to %d bytes), so nothing was typed. Call this again", maxCode)
	}
	h.config.Secrets.Add(code)
	// A page may drop the separators of "123 456".
	h.config.Secrets.Add(strings.NewReplacer(" ", "", "-", "").Replace(code))
	if !isFieldOf(ctx, field, document) {
		return fault.New(fault.NotFound, "the page changed while the person was asked, so the code was not typed. Take a snapshot, and call this again")
	}
	if err := h.config.Sight.HideField(ctx, field); err != nil {
		return err
	}
	if err := h.config.TypeInto(ctx, field, code); err != nil {
		failure := fault.From(err, fault.Invalid)
		return failure.Reworded("%s", h.config.Secrets.Mask(failure.Message))
	}
	return nil
}

// isFieldOf reports whether an element takes text, and is in that document now.
func isFieldOf(ctx context.Context, field sight.Element, document tabs.Document) bool {
	ctx, cancel := context.WithTimeout(ctx, closingWait)
	defer cancel()
	var is bool
	err := field.Frame.Call(ctx, &is, `(e) => e.isConnected && e.ownerDocument === document &&
		(e.isContentEditable || /^(text|password|tel|number|search|textarea)$/.test(e.type))`, field.Object)
	return err == nil && is && field.Frame.Document().Number == document.Number
}
