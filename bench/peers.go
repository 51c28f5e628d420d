package main

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed peers/package.json peers/*.js
var peerFiles embed.FS

const (
	// peersDir is where npm installs the peers. Git ignores it.
	peersDir = ".tools/bench"

	isolatedVM    = "isolated-vm"
	playwrightMCP = "@playwright/mcp"
)

// install makes the named packages ready, unless they are so already.
func install(ctx context.Context, packages []string) error {
	if len(packages) == 0 {
		return nil
	}
	if err := download(ctx); err != nil {
		return err
	}
	if slices.Contains(packages, isolatedVM) {
		return compileIsolatedVM(ctx)
	}
	return nil
}

func download(ctx context.Context) error {
	manifest, err := peerFiles.ReadFile("peers/package.json")
	if err != nil {
		return err
	}
	stamp := filepath.Join(peersDir, "node_modules", ".installed")
	if installed, _ := os.ReadFile(stamp); bytes.Equal(installed, manifest) {
		return nil
	}
	fmt.Fprintf(os.Stderr, "Installing the packages of bench/peers/package.json into %s with npm.\n", peersDir)
	if err := os.MkdirAll(peersDir, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(peersDir, "package.json"), manifest, 0o600); err != nil {
		return err
	}
	// Without their install scripts, the packages download nothing more, such as a browser.
	if err := npm(ctx, nil, "install", "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund"); err != nil {
		return err
	}
	return os.WriteFile(stamp, manifest, 0o600)
}

// compileIsolatedVM builds it for the running Node, from that Node's own headers.
func compileIsolatedVM(ctx context.Context) error {
	probe := exec.CommandContext(ctx, "node", "--no-node-snapshot", "-e", `require("isolated-vm")`)
	if probe.Dir = peersDir; probe.Run() == nil {
		return nil
	}
	node, err := exec.CommandContext(ctx, "node", "-p", "process.execPath").Output()
	if err != nil {
		return fmt.Errorf("run node: %w; install Node.js and npm", err)
	}
	prefix := filepath.Dir(filepath.Dir(strings.TrimSpace(string(node))))
	env := []string{"npm_config_build_from_source=true"}
	if _, err := os.Stat(filepath.Join(prefix, "include", "node", "node.h")); err == nil {
		env = append(env, "npm_config_nodedir="+prefix)
	} else {
		fmt.Fprintln(os.Stderr, "This Node came without its headers, so npm will download them.")
	}
	fmt.Fprintln(os.Stderr, "Compiling isolated-vm. This takes a few minutes, once.")
	if err := npm(ctx, env, "rebuild", isolatedVM); err != nil {
		return fmt.Errorf("%w; isolated-vm needs a C++ compiler, make and Python, and is known to build with Node 20", err)
	}
	return nil
}

func npm(ctx context.Context, env []string, args ...string) error {
	command := exec.CommandContext(ctx, "npm", args...)
	command.Dir, command.Env = peersDir, append(os.Environ(), env...)
	command.Stdout, command.Stderr = os.Stderr, os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("npm %s: %w", args[0], err)
	}
	return nil
}

// node is Node.js, with the installed peers in reach.
func (s *stage) node(args ...string) *exec.Cmd {
	command := s.command("node", args...)
	command.Env = append(command.Env, "NODE_PATH="+installed(""))
	return command
}

// playwright starts Playwright MCP without npx, whose own start is not its doing.
func (s *stage) playwright(flags ...string) *exec.Cmd {
	return s.node(append([]string{installed(playwrightMCP + "/cli.js"), "--headless"}, flags...)...)
}

func installed(name string) string {
	path, _ := filepath.Abs(filepath.Join(peersDir, "node_modules", name)) // Node reports a path that is wrong
	return path
}

// nodeSide keeps one Node running with a script of peers/. The script times its
// own work, so the way there and back costs the peer nothing.
func (s *stage) nodeSide(script string, params object, want int, flags ...string) (side, error) {
	for _, name := range []string{"serve.js", script} {
		source, err := peerFiles.ReadFile("peers/" + name)
		if err == nil {
			err = os.WriteFile(filepath.Join(s.dir, name), source, 0o600)
		}
		if err != nil {
			return nil, err
		}
	}
	c, err := start(s.node(append(flags, script)...))
	if err != nil {
		return nil, err
	}
	s.onClose(c.close)
	return func() (float64, error) {
		var got struct {
			Seconds float64
			Result  int
		}
		if err := c.request("measure", params, &got); err != nil {
			return 0, err
		}
		return got.Seconds, expect("the result", got.Result, want)
	}, nil
}
