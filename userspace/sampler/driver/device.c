// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/driver/device.h"

#include <errno.h>
#include <fcntl.h>
#include <libudev.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "sampler/driver/loading.h"

/* Returns the path of the device's node, or NULL if the kernel has no such device. */
static char *find_node(dev_t *number)
{
	struct udev *udev = udev_new();
	struct udev_device *device =
		udev ? udev_device_new_from_subsystem_sysname(udev, "misc", SAMPDRV_NAME) : NULL;
	char *node = NULL;

	if (device) {
		node = xstrdup(udev_device_get_devnode(device) ?: "/dev/" SAMPDRV_NAME);
		*number = udev_device_get_devnum(device);
	}
	udev_device_unref(device);
	udev_unref(udev);
	return node;
}

static bool is_in_group(gid_t group)
{
	return getegid() == group || group_member(group);
}

/* What the node's owner and mode ask of this user, to be freed: "" if they let it in. */
static char *advise_group(const struct stat *node)
{
	if (node->st_uid == geteuid() || is_in_group(node->st_gid) || node->st_mode & S_IWOTH)
		return xstrdup("");
	if (!node->st_gid)
		return xstrdup(" and in a group that owns the device, which is root's alone until "
			       "udev's rule or chgrp gives it to the group " SAMPDRV_NAME);
	return xasprintf(" and in the device's group, %u ('usermod -aG " SAMPDRV_NAME
			 " USER' and a new login, or a container's --group-add %u)",
			 node->st_gid, node->st_gid);
}

static struct error *explain_open(const char *node, const struct stat *status, int code)
{
	AUTO_FREE char *group = advise_group(status);

	if (code != EPERM && code != EACCES)
		return error_errno(code, "cannot open %s", node);
	return error_with_code(
		error_remedy(error_new("no permission to open %s%s", node,
				       *group ? ", which is for root and its group" : ""),
			     "run as root, or with CAP_PERFMON outside any user namespace%s; "
			     "a container also needs --device %s",
			     group, node),
		EPERM);
}

struct error *device_open(int *fd, struct sampdrv_info *info)
{
	dev_t number = 0;
	AUTO_FREE char *node = find_node(&number);
	struct stat status;
	bool missing;

	*fd = -1;
	if (!node)
		return loading_explain_absence();
	/* The minor number is dynamic, so a node left from an earlier load may be another's. */
	missing = stat(node, &status);
	if (missing || !S_ISCHR(status.st_mode) || status.st_rdev != number)
		return error_remedy(error_new("the module is loaded, but %s is %s", node,
					      missing ? "missing" : "not its device"),
				    "give a container --device %s, or mount devtmpfs on /dev",
				    node);
	*fd = open(node, O_RDWR | O_CLOEXEC);
	if (*fd < 0)
		return explain_open(node, &status, errno);

	*info = (struct sampdrv_info){ .size = sizeof(*info) };
	if (ioctl(*fd, SAMPDRV_INFO, info)) {
		cleanup_close(fd);
		return error_remedy(error_errno(errno, "the module does not answer runsa"),
				    "build and load the module that came with this runsa");
	}
	return NULL;
}
