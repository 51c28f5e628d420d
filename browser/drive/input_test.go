package drive_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gatehouse/browser/drive"
	"gatehouse/browser/tabs"
	"gatehouse/sandbox/fault"
)

func theMouse(t *testing.T, b *browser) {
	b.run(t, "clicks are real, with their button, count and modifiers", func(_ *testing.T, v *visit) {
		v.open(`<div style="height: 3000px"></div><button id=b>B</button><script>
			for (const type of ["click", "dblclick", "contextmenu"])
				b.addEventListener(type, e => { e.preventDefault(); seen.push([type, e.isTrusted, e.shiftKey].join(" ")) })</script>`)
		for _, how := range []drive.Click{{Modifiers: []string{"Shift"}}, {Double: true}, {Button: "right"}} {
			v.do(func(ctx context.Context) error { return v.Click(ctx, v.find("#b"), how) })
		}
		v.is("seen", "click true true,click true false,click true false,dblclick true false,contextmenu true false")
	})
	b.run(t, "a click waits until its element is enabled, uncovered and still", func(_ *testing.T, v *visit) {
		v.open(`<button id=b disabled style="position: relative" onclick="seen.push(b.getAnimations().length)">B</button>
			<div id=c style="position: fixed; inset: 0"></div><script>
			setTimeout(() => b.disabled = false, 200)
			setTimeout(() => { c.remove(); b.animate({left: ["0px", "900px"]}, 400) }, 400)</script>`)
		v.do(v.click("#b"))
		v.is("seen", "0")
	})
	for name, slide := range map[string]string{
		"an animation": `b.animate({left: ["0px", "900px"]}, 400)`,
		"a script":     `let x = 0; (function step() { b.style.left = (x += 2) + "px"; if (x < 40) requestAnimationFrame(step) })()`,
	} {
		b.run(t, "a click waits for "+name+" that starts in a page at rest", func(_ *testing.T, v *visit) {
			v.open(`<button id=b style="position: relative" onclick="seen.push(b.getAnimations().length, b.style.left)">B</button>
				<script>b.addEventListener("mouseover", () => { ` + slide + ` }, {once: true})</script>`)
			v.do(v.click("#b"))
			v.is(`seen[0] === 0 && ["", "40px"].includes(seen[1])`, "true")
		})
	}
	b.run(t, "a middle click pastes nothing, also in a document that was written anew", func(_ *testing.T, v *visit) {
		const fields = `<input id=a value=selected><textarea id=b onauxclick="seen.push('click')" onpaste="seen.push('paste')"></textarea>`
		v.open(fields)
		for range 2 {
			v.do(v.click("#a"))
			v.do(v.press("Home", "Shift+End"))
			v.do(func(ctx context.Context) error { return v.Click(ctx, v.find("#b"), drive.Click{Button: "middle"}) })
			v.is("[seen.splice(0), a.selectionEnd, b.value]", "click,8,")
			v.is(fmt.Sprintf("(document.write(%q), document.close())", fields), "undefined")
		}
	})
	b.run(t, "under a sticky header, in a shadow root, and behind a label", func(_ *testing.T, v *visit) {
		v.open(`<div style="position: fixed; top: 0; height: 200px; width: 100%; background: red; z-index: 1"></div><div style="height: 2000px"></div>
			<div id=host>Slotted</div><input id=box type=checkbox style="display: none"><label for=box>Agree</label><div style="height: 2000px"></div>
			<script>host.attachShadow({mode: "open"}).innerHTML = '<button onclick="seen.push(1)"><slot></slot></button>'; scrollTo(0, 1950)</script>`)
		v.do(v.click(`button "Slotted"`))
		v.do(v.fill("#box", "checkbox", "true"))
		v.do(v.fill("#box", "checkbox", "true"))
		v.is("[seen, box.checked]", "1,true")
	})
	b.run(t, "in nested frames of other sites, scaled and scrolled", func(_ *testing.T, v *visit) {
		v.serve("/inner", `<div style="height: 900px"></div><button style="margin-left: 150px" onclick="this.innerText = 'Hit'">Deep</button><input aria-label=Note>`)
		v.serve("/outer", `<div style="height: 900px"></div><iframe style="border: 9px solid; padding: 14px" src="http://c.test:PORT/inner"></iframe>`)
		v.open(`<div style="height: 1500px"></div><iframe width=500 height=300 style="transform: scale(.6)" src="http://b.test:PORT/outer"></iframe>`)
		v.do(v.click(`button "Deep"`))
		v.do(v.typeIn(`textbox "Note"`, "far down", drive.Typing{}))
		v.shows(`button "Hit"`, "far down")
		note := v.find(`textbox "Note"`)
		v.isIn(&note, "(e) => location.hostname + typeof seen + e.value", "c.testobjectfar down")
	})
	b.run(t, "in documents that may run no script", func(_ *testing.T, v *visit) {
		v.serve("/inner", `<input type=checkbox aria-label=Inner>`)
		v.mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Security-Policy", "sandbox")
			fmt.Fprint(w, `<html><input aria-label=Outer><iframe src=/inner></iframe>`)
		})
		v.do(v.goTo("/"))
		v.do(v.typeIn(`"Outer"`, "typed", drive.Typing{}))
		v.do(v.click(`"Inner"`))
		v.shows("typed", "[checked]")
	})
	b.run(t, "in a frame that a script wrote, and one that loads on a click", func(_ *testing.T, v *visit) {
		v.open(`<iframe id=f></iframe><button id=b onclick="const g = document.createElement('iframe'); g.src = '/plain'; document.body.append(g); g.contentWindow.x = 1">Add</button>
			<script>f.contentDocument.write('<button onclick="parent.seen.push(1)">Written</button>'); f.contentDocument.close()</script>`)
		v.do(v.click(`button "Written"`))
		v.do(v.click("#b"))
		v.do(v.click(`button "Go"`))
		v.is("[seen, frames[1].document.title]", "1,works")
	})
	b.run(t, "hover, the wheel, points and the viewport", func(t *testing.T, v *visit) {
		v.open(`<body style="margin: 0; height: 5000px" onclick="seen.push(event.clientX, event.clientY)"><p id=p onmouseenter="seen.push('over')">P</p>`)
		v.do(func(ctx context.Context) error { return v.Hover(ctx, v.find("#p")) })
		v.do(func(ctx context.Context) error { return v.ClickAt(ctx, v.tab, 300, 200, drive.Click{}) })
		v.do(func(ctx context.Context) error { return v.Wheel(ctx, v.tab, 0, 400) })
		v.is("[seen, scrollY, innerWidth, innerHeight]", "over,300,200,400,1280,720")
		v.do(func(ctx context.Context) error { return v.Resize(ctx, v.tab, 500, 400) })
		v.fails(func(ctx context.Context) error { return v.ClickAt(ctx, v.tab, 600, 10, drive.Click{}) }, fault.Invalid, "500 by 400")
		v.fails(func(ctx context.Context) error { return v.Resize(ctx, v.tab, 1e6, 400) }, fault.Invalid, "from 100 to 4096")
	})
	b.run(t, "HTML drag and drop, to a place out of view", func(_ *testing.T, v *visit) {
		v.open(`<div id=from draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'cargo')" ondragend="seen.push('end')">From</div>
			<div style="height: 2000px"></div><div id=to style="height: 80px" ondragover="event.preventDefault()" onclick="seen.push('click')"
			ondrop="event.preventDefault(); seen.push(event.dataTransfer.getData('text/plain'))">To</div>`)
		v.do(v.drag("#from", "#to"))
		v.do(v.click("#to"))
		v.is("seen", "cargo,end,click")
	})
	b.run(t, "a drag between points moves a slider", func(_ *testing.T, v *visit) {
		v.open(`<input id=r type=range value=0 style="position: absolute; margin: 0; left: 0; top: 0; width: 200px; height: 20px">`)
		v.do(func(ctx context.Context) error { return v.DragAt(ctx, v.tab, 8, 10, 300, 10) })
		v.is("r.value", "100")
	})
}

func fieldsAndKeys(t *testing.T, b *browser) {
	b.run(t, "typing replaces what each kind of field holds", func(_ *testing.T, v *visit) {
		v.open(`<body oninput="seen.push(event.target.id)"><input id=a value=old><textarea id=b>old</textarea><div id=c contenteditable><p>old</p></div>
			<input id=d type=date><input id=e type=time><input id=f type=color><input id=g type=range><input id=h type=number value=1>
			<input id=i type=email value=old><input id=j value=old>`)
		for _, field := range [][2]string{
			{"#a", "héllo ́č 😀"}, {"#b", "two\nlines"}, {"#c", "rich"}, {"#d", "2031-02-03"}, {"#e", "09:30"},
			{"#f", "#AABBCC"}, {"#g", "70"}, {"#h", "12.5"}, {"#i", "a@b.test"}, {"#j", ""},
		} {
			v.do(v.typeIn(field[0], field[1], drive.Typing{}))
		}
		v.is("[a, b, c, d, e, f, g, h, i, j].map(x => x.value ?? x.textContent)", "héllo ́č 😀,two\nlines,rich,2031-02-03,09:30,#aabbcc,70,12.5,a@b.test,")
		v.is("[...new Set(seen)].join('')", "abcdefghij")
		v.fails(v.typeIn("#d", "3 Feb", drive.Typing{}), fault.Invalid, "2030-12-31")
		v.fails(v.typeIn("#h", "many", drive.Typing{}), fault.Invalid, "only a number")
		v.fails(v.typeIn("#a", strings.Repeat("x", 3000), drive.Typing{Slowly: true}), fault.Limit, "2000 characters")
		v.is("[d.value, h.value]", "2031-02-03,12.5")
	})
	b.run(t, "slowly, then Enter", func(t *testing.T, v *visit) {
		v.open(`<form action=/plain><input id=q name=q value=old onkeydown="keys.value += event.key"><input type=hidden id=keys name=keys></form>`)
		if outcome := v.do(v.typeIn("#q", "A č!", drive.Typing{Slowly: true, Submit: true})); !outcome.Navigated || outcome.Status != 200 {
			t.Errorf("got %+v", outcome)
		}
		v.is("[...new URLSearchParams(location.search).values()]", "A č!,A č!Enter")
	})
	b.run(t, "lists, radio buttons and labels that float", func(_ *testing.T, v *visit) {
		v.open(`<body onchange="seen.push(event.target.id)"><select id=one><option value=1>Red<option value=2>Dark  green</select>
			<select id=many multiple><option selected>a<option>b<option>c</select><input id=r type=radio>
			<p style="position: relative"><input id=text><span style="position: absolute; inset: 0">Name</span></p>`)
		v.do(v.fill("#one", "combobox", "Dark green"))
		v.do(func(ctx context.Context) error { return v.SelectOption(ctx, v.find("#many"), []string{"b", "c"}) })
		v.do(v.fill("#r", "radio", "true"))
		v.do(v.fill("#text", "combobox", "typed"))
		v.fails(v.fill("#r", "radio", "false"), fault.Invalid, "cannot be unchecked")
		v.fails(v.fill("#r", "textbox", "x"), fault.Invalid, "not a field that takes text")
		v.is("[seen, one.value, [...many.selectedOptions].map(o => o.value), r.checked, text.value]", "one,many,r,2,b,c,true,typed")
	})
	b.run(t, "keys edit, and copying uses a clipboard of its own", func(_ *testing.T, v *visit) {
		v.open(`<body onpaste="seen.push(event.isTrusted)" oncut="seen.push(event.isTrusted)"><input id=a value=abc><input id=b><input id=c type=password value=hidden>`)
		v.do(v.click("#a"))
		v.do(v.press("End", "Backspace", "Shift+z", "Space", "+", "ControlOrMeta+a", "Control+x", "Tab", "Control+v", "Shift+Insert"))
		v.is("c.type = 'text'", "text")
		v.do(v.press("Tab", "Control+c", "Shift+Tab", "End", "Meta+v"))
		v.is("[a.value, b.value, seen]", ",abZ +abZ +abZ +,false,false,false,false")
		v.fails(v.press("Hyperdrive"), fault.Invalid, "is no key")
	})
	b.run(t, "a file chooser takes files, or is cancelled", func(t *testing.T, v *visit) {
		path := filepath.Join(t.TempDir(), "note.txt")
		must(t, os.WriteFile(path, []byte("hello"), 0o600))
		v.open(`<input id=f type=file hidden oncancel="seen.push('cancel')" onchange="seen.push(f.files[0].name)"><button id=b onclick="f.click()">Add</button>`)
		set := func(chooser *drive.Chooser, paths ...string) action {
			return func(ctx context.Context) error { return v.SetFiles(ctx, chooser, paths) }
		}
		first := v.do(v.click("#b")).Chooser
		v.do(set(first))
		second := v.do(v.click("#b")).Chooser
		v.fails(set(first, path), fault.NotFound, "No file chooser")
		v.fails(set(second, path, path), fault.Invalid, "takes one file")
		v.do(set(second, path))
		v.is("seen", "cancel,note.txt")
	})
}

func TestInputThatIsNotSent(t *testing.T) {
	t.Parallel()
	limits := patient
	limits.Element = 200 * time.Millisecond
	b := start(t, drive.Config{Limits: limits, BeforeInput: func(frame *tabs.Frame) error {
		if strings.Contains(frame.Document().Origin, "barred.test") {
			return fault.New(fault.Denied, "barred frame")
		}
		return nil
	}})
	b.run(t, "to an element that is not ready", func(_ *testing.T, v *visit) {
		v.serve("/inner", `<button>Framed</button>`)
		v.open(`<body onmousedown="seen.push(1)" oninput="seen.push(2)"><button id=off disabled>Off</button><button id=unseen hidden>Unseen</button>
			<input id=fixed readonly><select id=list><option>Red</select><button id=gone>Gone</button>
			<div style="position: relative"><button id=under>Under</button><input id=field><iframe src="http://b.test:PORT/inner"></iframe>
			<div id=banner style="position: absolute; inset: 0">We use cookies</div></div>`)
		const cover = `covered by <div id="banner"> "We use cookies"`
		v.fails(v.click("#under"), fault.Invalid, cover)
		v.fails(v.click(`button "Framed"`), fault.Invalid, cover)
		v.fails(v.typeIn("#field", "x", drive.Typing{}), fault.Invalid, cover)
		v.fails(v.click("#off"), fault.Invalid, "is disabled")
		v.fails(v.click("#unseen"), fault.Invalid, "is not visible")
		v.fails(v.typeIn("#fixed", "x", drive.Typing{}), fault.Invalid, "is read-only")
		v.fails(v.fill("#list", "combobox", "Blue"), fault.Invalid, `no such option, among "Red"`)
		late := v.click("#gone")
		v.is("gone.remove()", "undefined")
		v.fails(late, fault.NotFound, "no longer in the page")
		v.is("seen", "")
	})
	for host, want := range map[string]string{"barred.test": "", "open.test": "mousedown,keydown"} {
		b.run(t, "to a frame of "+host+" in a closed shadow root", func(t *testing.T, v *visit) {
			v.serve("/inner", `<input id=i style="position: fixed; inset: 0; width: 100%; height: 100%"><script>onmousedown = onkeydown = e => document.title = seen = [...seen, e.type]</script>`)
			v.open(`<div id=host style="position: fixed; left: 0; top: 0"></div><script>onmousedown = () => seen.push(1); const root = host.attachShadow({mode: "closed"})
				root.innerHTML = '<iframe src="http://` + host + `:PORT/inner"></iframe>'</script>`)
			inner := v.tab.Frames()[1]
			field := v.find("#host")
			field.Frame = inner
			var err error
			field.Object, err = inner.Handle(v.ctx, `() => document.querySelector("input")`)
			must(t, err)
			v.is("root.firstChild.focus()", "undefined")
			if want != "" {
				v.do(func(ctx context.Context) error { return v.Click(ctx, field, drive.Click{}) })
				v.do(v.press("a"))
			} else {
				for _, act := range []action{
					v.click("#host"), v.press("a"),
					func(ctx context.Context) error { return v.ClickAt(ctx, v.tab, 50, 50, drive.Click{}) },
					func(ctx context.Context) error { return v.DragAt(ctx, v.tab, 50, 50, 90, 50) },
					func(ctx context.Context) error { return v.DragAt(ctx, v.tab, 500, 500, 90, 50) },
					func(ctx context.Context) error { return v.Type(ctx, field, "x", drive.Typing{}) },
				} {
					v.fails(act, fault.Denied, "barred frame")
				}
			}
			v.is("seen", "")
			var got string
			if must(t, inner.Call(v.ctx, &got, `() => document.title`)); got != want {
				t.Errorf("the frame got %q, want %q", got, want)
			}
		})
	}
}
