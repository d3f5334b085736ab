# Each released format of the state has the plugin that stored it, for tests/released.
test_tools: bin/plugin-format-1 bin/plugin-format-2

bin/plugin-format-1: FORCE
	@scripts/released-plugin.sh e851c7583ce000f8fcfe60948a81bebce9f14a1b $(@F)

bin/plugin-format-2: FORCE
	@scripts/released-plugin.sh d72281453d7e16716e082fa8f7409e7cb4d95a96 $(@F)
