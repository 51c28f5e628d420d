package tools

// Names lists every tool that a policy can deny, those that only scripts call among them.
func Names() []string {
	names := make([]string, len(table))
	for i, tool := range table {
		names[i] = tool.Name
	}
	return names
}
