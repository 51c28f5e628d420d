package look

import "fyne.io/fyne/v2/widget"

// Button is an ordinary button.
func Button(label string, tapped func()) *widget.Button { return widget.NewButton(label, tapped) }

// Primary is the one button of a screen or a sheet that most people want.
func Primary(label string, tapped func()) *widget.Button {
	return &widget.Button{Text: label, Importance: widget.HighImportance, OnTapped: tapped}
}

// Danger is a button that stops or removes something.
func Danger(label string, tapped func()) *widget.Button {
	return &widget.Button{Text: label, Importance: widget.DangerImportance, OnTapped: tapped}
}
