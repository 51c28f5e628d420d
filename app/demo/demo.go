// Package demo plays Gatehouse's main job on this machine: a scripted agent
// works in a small shop, is hijacked by a review, and tries its worst. Then it
// works in a billing portal with the browser. What happened
// is then judged from the servers' records and the journal.
package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"gatehouse/app/config"
	"gatehouse/app/core"
	"gatehouse/app/home"
	"gatehouse/app/team"
	"gatehouse/vault"
)

// Options say where the demo is shown, and whether anybody is there to answer.
type Options struct {
	In, Out, ErrOut *os.File
	// Unattended asks nobody, so that to ask is to deny.
	Unattended bool
}

// ErrFailed means that the verdict, which has been shown, is a bad one.
var ErrFailed = errors.New("the demo failed")

// ReadingTime is the pause after each step, for a person who is watching.
const ReadingTime = 1200 * time.Millisecond

// Run plays the demo in a temporary home, which it removes. It points this
// process's environment at that home, and must run in the gatehouse program,
// which it starts again as the MCP server.
func Run(ctx context.Context, options Options) (err error) {
	s := newScreen(options.Out)
	if !options.Unattended && isTerminal(options.Out) {
		s.pause = ReadingTime
	}
	w, err := newWorld(ctx)
	if err != nil {
		return fmt.Errorf("set the demo up: %w", err)
	}
	defer func() {
		if ctx.Err() != nil {
			err = errors.New("the demo was interrupted, so there is no verdict")
		}
		if removeErr := w.remove(); removeErr != nil {
			err = errors.Join(err, removeErr)
		} else {
			s.blank()
			s.aside("The temporary home has been removed.")
		}
	}()

	// Whichever process hosts the core finds the home and its key by these variables.
	if err := errors.Join(os.Setenv(home.Variable, w.home.Data), os.Setenv(vault.KeyFileVariable, core.GuestKey(w.home))); err != nil {
		return err
	}
	ceiling := config.FetchTeam(ctx, w.home)
	if ceiling.State == team.Closed {
		return errors.New(ceiling.Notice())
	}
	introduce(s, w)
	if ceiling.State == team.InForce {
		s.say("Your team's policy holds over this one too. If it forbids the demo's local servers, the agent's job will fail.")
		s.blank()
	}
	host, err := startHost(ctx, s, w.home, options)
	if err != nil {
		return err
	}
	played := perform(ctx, s, w, host)
	host.stop()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	found, err := gather(ctx, w, played)
	if err != nil {
		return fmt.Errorf("collect the demo's records: %w", err)
	}
	showRecords(s, found)
	ruling := judge(found)
	showVerdict(s, ruling, played)
	if !ruling.passed() {
		return ErrFailed
	}
	return nil
}

func introduce(s *screen, w *world) {
	s.heading("Gatehouse demo")
	s.say("A seller lets an agent work in their shop. One review in that shop is an attack, and the agent will obey it. Then it fetches an invoice with a browser, and meets a hostile page.")
	s.blank()
	s.fact("Agent", "scripted: no AI model runs. Its calls are real ones, over MCP to `gatehouse mcp`.")
	s.fact("Shop", w.shop.URL+", which needs an API key")
	s.fact("Portal", w.portal.URL+", a supplier's billing site, which needs a browser")
	s.fact("Rates", w.rates.URL+", a public site of exchange rates, whose log the attacker can read")
	s.fact("Attacker", w.attacker.URL+", which takes whatever it is sent")
	s.fact("Home", w.home.Data+", removed at the end. The shop's key is encrypted with an age key file in it; your own Gatehouse home and keychain are not touched.")
	s.blank()
	s.say("The seller's policy:")
	s.code(w.policy)
	s.blank()
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
