// Command program is built for WASI by the tests, and does what its first argument says.
package main

import (
	"io"
	"os"
	"strings"
)

var held [][]byte

func main() {
	switch os.Args[1] {
	case "upper":
		in, _ := io.ReadAll(os.Stdin)
		os.Stdout.WriteString(strings.ToUpper(string(in)))
		os.Stderr.WriteString(strings.Join(os.Args, "|"))
	case "exit":
		os.Stdout.WriteString("so far")
		os.Exit(3)
	case "spin":
		for {
		}
	case "hold":
		held = append(held, make([]byte, 40<<20))
	case "hog":
		for {
			held = append(held, make([]byte, 8<<20))
		}
	case "flood":
		for line := make([]byte, 64<<10); ; {
			os.Stdout.Write(line)
		}
	case "read":
		content, err := os.ReadFile(os.Args[2])
		os.Stdout.WriteString(string(content) + strings.Join(os.Environ(), " "))
		if err != nil {
			os.Exit(4)
		}
	}
}
