package main

import (
	"errors"
	"fmt"
	"image"
	"strings"
	"time"

	"gatehouse/internal/xtest"
)

var questionRow = row{
	name: "question", work: "from an agent's call to its question's text on the screen",
	ours: "Gatehouse", peer: "bare Fyne window", unit: milliseconds, atMost: 3,
	available: xtest.Available,
	setUp: onDesk(func(d *desk) (ours, peer side, err error) {
		tray, err := d.startIdle()
		if err != nil {
			return nil, nil, err
		}
		d.onClose(tray.quit)
		bare, err := start(d.app("bare"))
		if err != nil {
			return nil, nil, err
		}
		d.onClose(bare.close)
		peer = func() (float64, error) {
			return d.timeToText("Bare", func() error { return bare.send.Encode("open") })
		}
		ours = func() (float64, error) {
			// Each round has its own agent, since one that is refused again and again gets no more questions.
			agent, err := connect(d.gatehouse())
			if err != nil {
				return 0, err
			}
			defer agent.close()
			time.Sleep(idleSpell) // a question usually finds the app idle, and that is its slowest
			return d.timeQuestion(agent)
		}
		return ours, peer, nil
	}),
}

func (d *desk) timeQuestion(agent *client) (float64, error) {
	answer := make(chan error, 1)
	write := object{"url": d.site + "/refunds", "method": "POST", "body": fmt.Sprintf(`{"order": %d, "amount": 40}`, agent.lastID)}
	seconds, err := d.timeToText("Gatehouse asks", func() error {
		go func() { answer <- agent.call("fetch", write, nil) }()
		return nil
	})
	if err != nil {
		return 0, err
	}
	if err := <-answer; err == nil || !strings.Contains(err.Error(), "rejected") {
		return 0, errors.Join(errors.New("closing the dialog did not refuse the write"), err)
	}
	return seconds, agent.call("task_end", object{}, nil)
}

// timeToText times the opening of a window until the screen has its text, and then closes it.
func (d *desk) timeToText(title string, open func() error) (float64, error) {
	if err := d.await("an empty screen", func() bool { return !d.hasText() }); err != nil {
		return 0, err
	}
	began := time.Now()
	if err := errors.Join(open(), d.await("the text of "+title, d.hasText)); err != nil {
		return 0, err
	}
	seconds := time.Since(began).Seconds()
	return seconds, d.await(title+" to close", func() bool {
		_, _ = d.Try("wmctrl", "-F", "-c", title) // it is tried until it has worked
		// Fyne never closes a window that is told to twice within one frame.
		time.Sleep(200 * time.Millisecond)
		return d.Find(title) == nil
	})
}

// hasText looks at the middle of the screen, where only the smoothed edges of letters make many shades.
func (d *desk) hasText() bool {
	picture, err := d.Picture(image.Rect(600, 450, 900, 600))
	if err != nil {
		return false
	}
	var seen [256]bool
	shades := 0
	for i := 0; i < len(picture.Pix); i += 4 {
		if !seen[picture.Pix[i]] {
			seen[picture.Pix[i]], shades = true, shades+1
		}
	}
	return shades > 40
}
