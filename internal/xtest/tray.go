package xtest

import (
	"errors"
	"image"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
)

// panelSize is the panel's height in points, and the width of an icon's place in it.
const panelSize = 32

// The panel lies along the top of the screen, and has nothing but a tray, at its left end.
var panelConfig = `<channel name="xfce4-panel" version="1.0">
<property name="configver" type="int" value="2"/>
<property name="panels" type="array"><value type="int" value="1"/>
 <property name="panel-1" type="empty">
  <property name="position" type="string" value="p=6;x=0;y=0"/><property name="position-locked" type="bool" value="true"/>
  <property name="length" type="uint" value="100"/><property name="size" type="uint" value="` + strconv.Itoa(panelSize) + `"/>
  <property name="plugin-ids" type="array"><value type="int" value="1"/></property>
 </property>
</property>
<property name="plugins" type="empty">
 <property name="plugin-1" type="string" value="systray"><property name="square-icons" type="bool" value="true"/></property>
</property></channel>`

// OpenTray gives the desktop a real tray: Xfce's panel.
func (d *Desktop) OpenTray() error {
	if err := errors.Join(installed("xfce4-panel"), d.write(".config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml", panelConfig)); err != nil {
		return err
	}
	// The bus starts nothing on demand, and the keeper of the panel's settings is not in PATH.
	plain, _ := filepath.Glob("/usr/lib*/xfce4/xfconf/xfconfd")
	multiarch, _ := filepath.Glob("/usr/lib/*/xfce4/xfconf/xfconfd")
	if len(plain)+len(multiarch) == 0 {
		return installed("xfconfd")
	}
	if err := d.own("org.xfce.Xfconf", append(plain, multiarch...)[0]); err != nil {
		return err
	}
	return d.own(watcherName, "xfce4-panel", "--disable-wm-check", "--sm-client-disable")
}

// own launches a program, and waits for it to take a name on the bus.
func (d *Desktop) own(name, program string, args ...string) error {
	conn, err := dbus.Connect(d.Bus)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, _, err := d.launch(program, args...); err != nil {
		return err
	}
	if !within(patience, func() (owned bool) {
		return conn.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, name).Store(&owned) == nil && owned
	}) {
		return errors.New(program + " did not become ready")
	}
	return nil
}

// StartTray is OpenTray for a test.
func (d *Desktop) StartTray(t testing.TB) {
	t.Helper()
	need(t, installed("xfce4-panel"))
	check(t, d.OpenTray())
}

// HasIcon reports whether the real tray shows an icon.
func (d *Desktop) HasIcon() bool {
	picture, err := d.Picture(image.Rect(0, 0, panelSize*d.Scale, panelSize*d.Scale).Inset(6 * d.Scale))
	if err != nil {
		return false
	}
	for i := 4; i < len(picture.Pix); i++ {
		if picture.Pix[i] != picture.Pix[i%4] {
			return true
		}
	}
	return false
}

// OpenMenu opens the menu of the real tray's icon, and returns the middle of the item with this label.
func (d *Desktop) OpenMenu(t testing.TB, label string) image.Point {
	t.Helper()
	d.Until(t, "an icon in the tray", d.HasIcon)
	below := image.Rect(0, panelSize*d.Scale, 420*d.Scale, 420*d.Scale)
	var last image.Point
	d.Until(t, "the tray's menu to offer "+label, func() bool {
		d.ClickAt(t, image.Pt(800*d.Scale, panelSize*d.Scale/2)) // closes a menu that is open
		d.Point(t, image.Pt(panelSize*d.Scale/2, panelSize*d.Scale/2))
		d.Run(t, "xdotool", "sleep", "0.1", "click", "3")
		return within(5*time.Second, func() bool {
			found := labelled(d.phrases(t, below, nil), label)
			if len(found) == 0 {
				return false
			}
			before := last
			last = middle(found[0].area)
			return last == before
		})
	})
	return last
}

// Choose clicks an item of the real tray's menu, until that has had its effect. A click
// that meets a rebuild of the menu is lost.
func (d *Desktop) Choose(t testing.TB, label string, done func() bool) {
	t.Helper()
	d.Until(t, label+" to work", func() bool {
		d.ClickAt(t, d.OpenMenu(t, label))
		return within(patience/4, done)
	})
}
