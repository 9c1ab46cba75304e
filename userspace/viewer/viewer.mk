# SPDX-License-Identifier: GPL-2.0-only
# The pages that runsa embeds. The last module of each is the one that starts it.

WEB := userspace/viewer/web
INDEX_MODULES := $(addprefix $(WEB)/,dom.js format.js server.js index.js)
VIEWER_MODULES := $(filter-out %/index.js %/viewer.js,$(sort $(wildcard $(WEB)/*.js))) $(WEB)/viewer.js

$(BUILD)/pages/viewer.html: $(WEB)/viewer.css $(VIEWER_MODULES)
$(BUILD)/pages/index.html: $(WEB)/index.css $(INDEX_MODULES)

$(BUILD)/pages/%.html: userspace/viewer/bundle $(WEB)/%.html $(WEB)/common.css
	@mkdir -p $(@D)
	@sh $^ >$@

# An exported page may make no request. The one that -serve shows fetches its data.
$(BUILD)/pages/served.html: $(BUILD)/pages/viewer.html
	@sed "s/connect-src 'none'/connect-src 'self'/" $< >$@

$(BUILD)/userspace/viewer/embedded.o: $(addprefix $(BUILD)/pages/,viewer.html served.html index.html)
$(BUILD)/userspace/viewer/embedded.o: COMPILE += -Wa,-I$(BUILD)
