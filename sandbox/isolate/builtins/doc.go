// Package builtins gives goja the parts of today's JavaScript that it lacks.
package builtins
