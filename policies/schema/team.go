package schema

// team is a policy's schema without its defaults, since a key that a team omits sets no ceiling.
func team() node {
	root := policy().with("description", "A ceiling over every local policy: the stricter decision wins, and the lower limit. An omitted key sets none.")
	top := root.keys()
	top["name"] = text("The team's name, as its people see it.").like("Example shop")
	top["serial"] = typed("integer", "Raise it with each change. A file with a lower one than the last is refused.").with("minimum", 1)

	ownCost, cost := settings().keys()["cost"].keys(), top["cost"].keys()
	for _, key := range []string{"global", "fleet", "ledger"} {
		cost[key] = ownCost[key]
	}
	definition := service().with("description", "Where the service is and what is a read there. A built-in service needs none.")
	definition.drop("auth", "rate_limit", "operations")
	top["services"].each().keys()["definition"] = definition
	top["services"].with("description", "Rules on services. They hold at each service's origins, whatever a person calls it.")
	top["logins"].with("description", "The only saved logins that tasks may start with.")
	top["programs"].with("description", "The only programs that tasks may run, by hash.").each().needs("sha256").drop("file")
	top["browser"].drop("screenshots")
	top["downloads"].drop("scan")
	top["files"].drop("input", "export_to")
	root.dropDefaults()
	return root.needs("serial")
}

func (n node) keys() keys { return n["properties"].(keys) }
func (n node) each() node { return n["additionalProperties"].(node) }

func (n node) drop(names ...string) {
	for _, name := range names {
		delete(n.keys(), name)
	}
}

func (n node) dropDefaults() {
	delete(n, "default")
	inner, _ := n["properties"].(keys)
	for _, property := range inner {
		property.dropDefaults()
	}
	if each, named := n["additionalProperties"].(node); named {
		each.dropDefaults()
	}
}
