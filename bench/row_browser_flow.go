package main

import (
	"fmt"
	"time"
)

var browserFlowRow = browserRow(row{
	name: "browser-flow", work: "a checkout of 20 steps, seeing the page after each", unit: milliseconds, atMost: 1.0 / 5,
}, func(b *browsing, r *reader) (float64, error) {
	took, _, err := b.checkOut(r)
	return took.Seconds(), err
})

var browserBytesRow = browserRow(row{
	name: "browser-bytes", work: "what a model reads over those 20 steps", unit: kibibytes, atMost: 0.7,
}, func(b *browsing, r *reader) (float64, error) {
	_, bytes, err := b.checkOut(r)
	return float64(bytes), err
})

// A step acts on an element, known by its role and name, and must show its effect.
type step struct {
	tool, element string
	arguments     object
	shows         []string // parts of one line
}

func typeIn(name, text string) step {
	element := fmt.Sprintf("textbox %q", name)
	return step{"browser_type", element, object{"text": text}, []string{element, text}}
}

func pick(name, option string) step {
	return step{"browser_select_option", fmt.Sprintf("combobox %q", name), object{"values": []string{option}}, []string{fmt.Sprintf("option %q", option), "[selected]"}}
}

func tick(role, name string) step {
	element := fmt.Sprintf("%s %q", role, name)
	return step{"browser_click", element, object{}, []string{element, "[checked]"}}
}

func press(name, shows string) step {
	return step{"browser_click", fmt.Sprintf("button %q", name), object{}, []string{shows}}
}

func checkoutSteps() [20]step {
	return [...]step{
		typeIn("Name", "Example Customer"), typeIn("Email", "customer@example.com"), typeIn("Phone", "555-0100"),
		tick("checkbox", "Send me updates"), press("Go to address", `heading "Address"`),
		typeIn("Street", "1 Example Road"), typeIn("City", "Cork"), pick("Country", "Ireland"),
		tick("checkbox", "Bill this address"), press("Go to delivery", `heading "Delivery"`),
		tick("radio", "Express"), pick("Day", "Friday"), typeIn("Note", "Ring twice"),
		press("Get a quote", "Delivery costs 4.90"), press("Go to review", `heading "Review"`),
		press("Add a coupon", `textbox "Coupon"`), typeIn("Coupon", "SPRING"), tick("checkbox", "Wrap as a gift"),
		tick("checkbox", "I accept the terms"), press("Place the order", `heading "Thank you"`),
	}
}

const checkoutFields = "billing=on&city=Cork&country=Ireland&coupon=SPRING&day=Friday&email=customer%40example.com&gift=on" +
	"&name=Example+Customer&note=Ring+twice&phone=555-0100&speed=express&street=1+Example+Road&terms=on&updates=on"

// checkOut measures the steps, from a first page that is already open.
func (b *browsing) checkOut(r *reader) (took time.Duration, bytes int, err error) {
	if err := b.openCheckout(r); err != nil {
		return 0, 0, err
	}
	began, readBefore := time.Now(), r.bytes
	for _, s := range checkoutSteps() {
		s.arguments["target"] = r.refs[s.element]
		if err := r.see(s.tool, s.arguments, s.shows...); err != nil {
			return 0, 0, fmt.Errorf("%s: %w", s.element, err)
		}
	}
	took = time.Since(began)
	if got := b.shop.takeFields().Encode(); got != checkoutFields {
		return 0, 0, fmt.Errorf("the shop received %q, not %q", got, checkoutFields)
	}
	return took, r.bytes - readBefore, nil
}
