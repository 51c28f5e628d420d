package settings

import (
	"gatehouse/app/core"
	"gatehouse/app/ui/look"
)

// Variant is the theme that the person has chosen.
func Variant(c *core.Core) look.Variant { return look.Variant(c.Settings().Theme) }
