// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/driver/loading.h"

#include <errno.h>
#include <string.h>

#include "base/file.h"

#define HOW_TO_LOAD "load it as root, with 'modprobe sampdrv' or 'insmod sampdrv.ko'"

bool loading_needs_signature(void)
{
	AUTO_FREE char *enforced = file_read_text("/sys/module/module/parameters/sig_enforce");
	AUTO_FREE char *lockdown = file_read_text("/sys/kernel/security/lockdown");

	return (enforced && *enforced == 'Y') ||
	       (lockdown &&
		(strstr(lockdown, "[integrity]") || strstr(lockdown, "[confidentiality]")));
}

bool loading_is_disabled(void)
{
	return file_read_number("/proc/sys/kernel/modules_disabled", 0) > 0;
}

const char *loading_advice(void)
{
	if (loading_is_disabled())
		return "have it loaded at boot, before kernel.modules_disabled is set";
	if (loading_needs_signature())
		return "sign it with a key that this kernel trusts (for DKMS's: 'mokutil --import "
		       "/var/lib/dkms/mok.pub', and reboot; 'man 4 sampdrv' has the steps); "
		       "then " HOW_TO_LOAD;
	return HOW_TO_LOAD;
}

struct error *loading_explain_absence(void)
{
	struct error *error = error_new(
		"the sampdrv module is not loaded%s",
		loading_needs_signature() ? ", and this kernel takes only signed ones" : "");

	return error_remedy(error_with_code(error, ENODEV), "%s", loading_advice());
}
