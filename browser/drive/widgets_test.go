package drive_test

import (
	"net/http"
	"strings"
	"testing"

	"gatehouse/browser/drive"
	"gatehouse/internal/npmtest"
)

const jQueryUI = `<link rel=stylesheet href=/lib/jquery-ui/dist/themes/base/jquery-ui.min.css>
	<script src=/lib/jquery/dist/jquery.min.js></script><script src=/lib/jquery-ui/dist/jquery-ui.min.js></script>`

// These go by snapshots and refs alone, as an agent does, and wait for nothing themselves.
func realWidgets(t *testing.T, b *browser) {
	modules := npmtest.Install(t, "widgets", "jquery@3.7.1", "jquery-ui@1.14.1", "react@18.3.1", "react-dom@18.3.1")
	run := func(name, html string, test func(*testing.T, *visit)) {
		b.run(t, name, func(t *testing.T, v *visit) {
			v.mux.Handle("/lib/", http.StripPrefix("/lib/", http.FileServer(http.Dir(modules))))
			v.serve("/{$}", html)
			v.mux.HandleFunc("/towns", func(w http.ResponseWriter, r *http.Request) {
				_, _ = w.Write([]byte(map[string]string{"Li": `["Lima", "Lisbon"]`}[r.FormValue("term")]))
			})
			v.do(v.goTo("/"))
			test(t, v)
		})
	}
	run("autocomplete", jQueryUI+`<label>Town <input></label><h1></h1><script>
		$("input").autocomplete({source: "/towns", select: (_, ui) => { $("h1").text("Off to " + ui.item.value) }})</script>`,
		func(_ *testing.T, v *visit) {
			v.do(v.typeIn(`"Town"`, "Li", drive.Typing{}))
			v.do(v.click("Lisbon"))
			v.shows("Off to Lisbon")
			v.do(v.typeIn(`"Town"`, "Li", drive.Typing{Slowly: true}))
			v.do(v.press("ArrowDown", "Enter"))
			v.shows("Off to Lima")
		})
	run("tabs and a modal dialog", jQueryUI+`<div id=tabs><ul><li><a href=#one>Orders</a><li><a href=#two>Returns</a></ul>
		<div id=one>No orders</div><div id=two><button>Refund</button></div></div><div id=box title=Confirm>Really?</div><h1></h1><script>
		$("#tabs").tabs()
		$("#box").dialog({autoOpen: false, modal: true, show: 200, buttons: {Yes() { $("h1").text("Refunded"); $(this).dialog("close") }}})
		$("#two button").on("click", () => $("#box").dialog("open"))</script>`,
		func(_ *testing.T, v *visit) {
			v.do(v.click(`tab "Returns"`))
			v.do(v.click(`button "Refund"`))
			v.shows(`dialog "Confirm"`)
			v.do(v.click(`button "Yes"`))
			v.shows("Refunded")
		})
	run("date picker", jQueryUI+`<label>Day <input></label><script>$("input").datepicker({defaultDate: new Date(2031, 0, 5), dateFormat: "yy-mm-dd"})</script>`,
		func(_ *testing.T, v *visit) {
			v.do(v.click(`"Day"`))
			v.do(v.click("Next"))
			v.do(v.click(`link "17"`))
			v.shows("2031-02-17")
		})
	run("drag and drop, and a sortable list", jQueryUI+`<div id=card style="width: 90px">Card</div><div id=bin style="margin: 60px 300px; height: 90px">Bin</div>
		<ul><li>Apple<li>Banana<li>Cherry</ul><h1></h1><script>
		$("#card").draggable(); $("#bin").droppable({drop() { $(this).text("Binned") }})
		$("ul").sortable({update() { $("h1").text($("li").map((_, e) => e.innerText[0]).get().join("-")) }})</script>`,
		func(_ *testing.T, v *visit) {
			v.do(v.drag("Card", "Bin"))
			v.do(v.drag("Apple", "Cherry"))
			v.shows("Binned", "B-C-A")
			v.do(v.drag("Apple", "Banana"))
			v.shows("A-B-C")
		})
	run("React's controlled inputs", `<div id=app></div><script src=/lib/react/umd/react.production.min.js></script>
		<script src=/lib/react-dom/umd/react-dom.production.min.js></script><script>
		const h = React.createElement
		function App() {
			const [form, setForm] = React.useState({name: "old", day: "", size: "S", gift: false, count: "1"}), [sent, setSent] = React.useState("")
			const field = (tag, name, more, ...inside) => h(tag, {"aria-label": name, value: form[name], ...more,
				onChange: ({target}) => setForm({...form, [name]: target.type === "checkbox" ? target.checked : target.value.toUpperCase()})}, ...inside)
			return h("form", {onSubmit(e) { e.preventDefault(); setSent(Object.values(form).join(" ")) }},
				field("input", "name"), field("input", "day", {type: "date"}), field("select", "size", {}, h("option", {}, "S"), h("option", {}, "L")),
				field("input", "gift", {type: "checkbox", checked: form.gift}), field("input", "count", {type: "range"}), h("button", {}, "Send"), h("h1", {}, sent))
		}
		ReactDOM.createRoot(app).render(h(App))</script>`,
		func(_ *testing.T, v *visit) {
			for _, field := range []string{"name textbox lamp", "day textbox 2031-02-03", "size combobox L", "gift checkbox true", "count slider 7"} {
				parts := strings.Fields(field)
				v.do(v.fill(`"`+parts[0]+`"`, parts[1], parts[2]))
			}
			v.do(v.click(`button "Send"`))
			v.shows("LAMP 2031-02-03 L true 7")
		})
}
