package look

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// KeyScroll is Scroll for a body that is mostly text: Tab reaches it, and then keys move it.
func KeyScroll(content fyne.CanvasObject) fyne.CanvasObject {
	k := &keyScroll{scroll: Scroll(content), ring: NewFace("", "", 0)}
	k.ExtendBaseWidget(k)
	return k
}

type keyScroll struct {
	widget.BaseWidget
	scroll *container.Scroll
	ring   *Face
}

func (k *keyScroll) FocusGained()                { k.edge(theme.ColorNamePrimary) }
func (k *keyScroll) FocusLost()                  { k.edge("") }
func (k *keyScroll) TypedRune(rune)              {}
func (k *keyScroll) TypedKey(key *fyne.KeyEvent) { ScrollByKey(k.scroll, key.Name) }

func (k *keyScroll) edge(color fyne.ThemeColorName) {
	k.ring.Edge = color
	k.ring.Refresh()
}

func (k *keyScroll) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewStack(k.scroll, k.ring))
}
