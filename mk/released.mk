# Each released format of the state has the plugin that stored it, for tests/released.
test_tools: bin/plugin-format-1

bin/plugin-format-1: FORCE
	@scripts/released-plugin.sh e851c7583ce000f8fcfe60948a81bebce9f14a1b $(@F)
