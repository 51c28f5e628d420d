package browser

import (
	"context"
	_ "embed"
	"errors"

	"gatehouse/browser/sight"
)

//go:embed form.js
var formScript string

// aimAtForm is aimAt for input that may submit a form: a click, or with typed a text and
// Enter. If the input is held, its question can then show the submission as well.
func (v *visit) aimAtForm(ctx context.Context, target string, typed *string) (sight.Element, error) {
	element, err := v.aimAt(ctx, target)
	// A password is masked in a request only once it has been typed.
	if held, isHeld := errors.AsType[*heldInput](err); isHeld && !element.Secret {
		var form *struct{ Method, URL, Body string }
		if element.Frame.Call(ctx, &form, formScript, element.Object, typed) == nil && form != nil {
			held.submits = v.boundary.Foresee(element.Frame, form.Method, form.URL, form.Body)
		}
	}
	return element, err
}
