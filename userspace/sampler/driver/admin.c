// SPDX-License-Identifier: GPL-2.0-only
#include "sampler/driver/admin.h"

#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <poll.h>

#include "sampler/driver/loading.h"
#include "uapi/sampdrv.h"
#include "uapi/sampdrv_netlink.h"

#define EVENT_BUFFER_SIZE (1 << 20)

/* The kernel's own family, which tells of other families coming and going. */
#define CONTROLLER_NAME "nlctrl"
#define CONTROLLER_GROUP "notify"

/* What has come of one message from the group. */
struct delivery {
	int family;
	struct admin_event *event;
	bool has_event;
	bool unloaded;
};

static struct error *explain_library(int status)
{
	return error_remedy(error_new("cannot talk to the driver over netlink: %s",
				      nl_geterror(status)),
			    "run on the host, outside any sandbox that blocks netlink sockets");
}

static struct error *explain_refusal(int code, const char *what)
{
	if (code != EPERM && code != EACCES)
		return error_remedy(error_errno(code, "the driver cannot %s", what),
				    "try again, with the module that came with this runsa");
	return error_remedy(error_new("no permission to %s", what),
			    "run as root or with CAP_SYS_ADMIN, on the host: "
			    "outside any user or pid namespace");
}

static struct error *explain_absence(void)
{
	if (access("/sys/module/" SAMPDRV_NAME, F_OK))
		return loading_explain_absence();
	return error_remedy(error_new("the driver cannot be reached from this network namespace"),
			    "run on the host, or give the container --network host");
}

static struct error *open_socket(struct nl_sock **opened)
{
	int status;

	*opened = nl_socket_alloc();
	status = *opened ? genl_connect(*opened) : -NLE_NOMEM;
	return status < 0 ? explain_library(status) : NULL;
}

struct error *admin_init(struct admin *admin)
{
	struct error *error;

	*admin = (struct admin){};
	error = open_socket(&admin->requests);
	if (error)
		return error;
	admin->family = genl_ctrl_resolve(admin->requests, SAMPDRV_FAMILY_NAME);
	if (admin->family == -NLE_OBJ_NOTFOUND)
		return explain_absence();
	return admin->family < 0 ? explain_library(admin->family) : NULL;
}

void admin_deinit(struct admin *admin)
{
	nl_socket_free(admin->requests);
	nl_socket_free(admin->event);
	*admin = (struct admin){};
}

/* Returns the message's command, or SAMPDRV_CMD_UNSPEC if it is malformed. */
static int parse(struct nl_msg *message, struct nlattr *attributes[static SAMPDRV_ATTR_COUNT])
{
	struct nlmsghdr *header = nlmsg_hdr(message);

	if (genlmsg_parse(header, 0, attributes, SAMPDRV_ATTR_COUNT - 1, NULL))
		return SAMPDRV_CMD_UNSPEC;
	return genlmsg_hdr(header)->cmd;
}

/* An attribute of any width up to 64 bits; 0 if it is absent. */
static uint64_t number_in(const struct nlattr *attribute)
{
	uint64_t number = 0;

	nla_memcpy(&number, attribute, sizeof(number));
	return number;
}

static struct admin_collection read_collection(struct nlattr *const *attributes)
{
	struct admin_collection collection = {
		.id = number_in(attributes[SAMPDRV_ATTR_ID]),
		.pid = number_in(attributes[SAMPDRV_ATTR_PID]),
		.uid = number_in(attributes[SAMPDRV_ATTR_UID]),
		.sampler = number_in(attributes[SAMPDRV_ATTR_SAMPLER]),
		.state = number_in(attributes[SAMPDRV_ATTR_STATE]),
		.ending = number_in(attributes[SAMPDRV_ATTR_ENDING]),
		.event_count = number_in(attributes[SAMPDRV_ATTR_EVENT_COUNT]),
		.age = number_in(attributes[SAMPDRV_ATTR_AGE]),
	};

	nla_memcpy(collection.name, attributes[SAMPDRV_ATTR_NAME], sizeof(collection.name) - 1);
	return collection;
}

static struct admin_counts read_counts(struct nlattr *const *attributes)
{
	return (struct admin_counts){
		.cpu = number_in(attributes[SAMPDRV_ATTR_CPU]),
		.taken = number_in(attributes[SAMPDRV_ATTR_TAKEN]),
		.stored = number_in(attributes[SAMPDRV_ATTR_STORED]),
		.lost = number_in(attributes[SAMPDRV_ATTR_LOST]),
		.filtered = number_in(attributes[SAMPDRV_ATTR_FILTERED]),
		.throttled = number_in(attributes[SAMPDRV_ATTR_THROTTLED]),
	};
}

static int take_listed(struct nl_msg *message, void *context)
{
	struct admin_collections *collections = context;
	struct nlattr *attributes[SAMPDRV_ATTR_COUNT] = {};
	int command = parse(message, attributes);

	if (command == SAMPDRV_CMD_LIST)
		vector_push(collections, read_collection(attributes));
	if (command != SAMPDRV_CMD_BOOKS)
		return NL_OK;
	vector_for_each(collection, collections)
		if (collection->id == number_in(attributes[SAMPDRV_ATTR_ID]))
			vector_push(&collection->cpus, read_counts(attributes));
	return NL_OK;
}

static int take_refusal(struct sockaddr_nl *sender, struct nlmsgerr *refusal, void *code)
{
	(void)sender;
	*(int *)code = -refusal->error;
	return NL_STOP;
}

/* A dump that fails part way says so only in its last message. */
static int take_end_of_dump(struct nl_msg *message, void *code)
{
	const struct nlmsghdr *header = nlmsg_hdr(message);

	if (nlmsg_datalen(header) >= (int)sizeof(int))
		*(int *)code = MAX(-*(const int *)nlmsg_data(header), 0);
	return NL_STOP;
}

/*
 * Lists into @collections, or stops the collection @id. Sets *@code to the driver's errno or 0,
 * since libnl's own codes do not tell all of those apart. Returns libnl's status.
 */
static int ask(struct admin *admin, struct admin_collections *collections, uint32_t id, int *code)
{
	struct nl_msg *request = nlmsg_alloc();
	struct nl_cb *callbacks = nl_cb_alloc(NL_CB_DEFAULT);
	int status = -NLE_NOMEM;

	*code = 0;
	if (request && callbacks &&
	    genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, admin->family, 0,
			collections ? NLM_F_DUMP : 0,
			collections ? SAMPDRV_CMD_LIST : SAMPDRV_CMD_STOP,
			SAMPDRV_FAMILY_VERSION) &&
	    (collections || !nla_put_u32(request, SAMPDRV_ATTR_ID, id))) {
		nl_cb_err(callbacks, NL_CB_CUSTOM, take_refusal, code);
		nl_cb_set(callbacks, NL_CB_FINISH, NL_CB_CUSTOM, take_end_of_dump, code);
		if (collections)
			nl_cb_set(callbacks, NL_CB_VALID, NL_CB_CUSTOM, take_listed, collections);
		status = nl_send_auto(admin->requests, request);
	}
	if (status >= 0)
		status = nl_recvmsgs(admin->requests, callbacks);
	nl_cb_put(callbacks);
	nlmsg_free(request);
	return status;
}

struct error *admin_list(struct admin *admin, struct admin_collections *collections)
{
	int code, status = ask(admin, collections, 0, &code);

	if (code)
		return explain_refusal(code, "list collections");
	return status < 0 ? explain_library(status) : NULL;
}

void admin_collections_deinit(struct admin_collections *collections)
{
	vector_deinit_each(collection, collections, vector_deinit(&collection->cpus));
}

struct error *admin_stop(struct admin *admin, uint32_t id)
{
	int code, status = ask(admin, NULL, id, &code);

	if (code == ENOENT)
		return error_remedy(error_new("there is no collection %u", id),
				    "give an id that 'runsa -status' lists");
	if (code == EALREADY)
		return error_remedy(error_new("collection %u has already ended", id),
				    "it stays listed until its owner lets go of it; "
				    "'runsa -status' shows who that is");
	if (code)
		return explain_refusal(code, "stop a collection");
	return status < 0 ? explain_library(status) : NULL;
}

static struct error *join(struct admin *admin, const char *family, const char *name)
{
	int group = genl_ctrl_resolve_grp(admin->requests, family, name);
	int status = group < 0 ? group : nl_socket_add_membership(admin->event, group);

	if (group == -NLE_OBJ_NOTFOUND)
		return error_remedy(error_new("the driver announces nothing on this kernel, which "
					      "cannot keep announcements to administrators"),
				    "update the kernel, or use 'watch runsa -status'");
	if (status == -NLE_PERM || status == -NLE_NOACCESS)
		return explain_refusal(EPERM, "follow collections");
	return status < 0 ? explain_library(status) : NULL;
}

struct error *admin_subscribe(struct admin *admin)
{
	struct error *error = open_socket(&admin->event);

	if (error)
		return error;
	nl_socket_disable_seq_check(admin->event);
	nl_socket_set_buffer_size(admin->event, EVENT_BUFFER_SIZE, 0);
	return join(admin, CONTROLLER_NAME, CONTROLLER_GROUP) ?:
		       join(admin, SAMPDRV_FAMILY_NAME, SAMPDRV_GROUP_NAME);
}

static bool tells_of_unloading(struct nlmsghdr *header, int family)
{
	return header->nlmsg_type == GENL_ID_CTRL && genlmsg_valid_hdr(header, 0) &&
	       genlmsg_hdr(header)->cmd == CTRL_CMD_DELFAMILY &&
	       (int)number_in(nlmsg_find_attr(header, GENL_HDRLEN, CTRL_ATTR_FAMILY_ID)) == family;
}

static int take_event(struct nl_msg *message, void *context)
{
	static const int commands[] = { [ADMIN_STARTED] = SAMPDRV_CMD_STARTED,
					[ADMIN_STOPPED] = SAMPDRV_CMD_STOPPED,
					[ADMIN_THROTTLED] = SAMPDRV_CMD_THROTTLED };
	struct delivery *delivery = context;
	struct nlattr *attributes[SAMPDRV_ATTR_COUNT] = {};
	int command = parse(message, attributes);

	if (nlmsg_get_src(message)->nl_pid) /* it is not from the kernel */
		return NL_SKIP;
	delivery->unloaded |= tells_of_unloading(nlmsg_hdr(message), delivery->family);
	if (nlmsg_hdr(message)->nlmsg_type != delivery->family)
		return NL_SKIP;
	for (size_t kind = 0; kind < ARRAY_SIZE(commands); kind++) {
		if (command != commands[kind])
			continue;
		*delivery->event = (struct admin_event){ kind, read_collection(attributes) };
		delivery->has_event = true;
	}
	return NL_OK;
}

static bool has_queued_event(const struct admin *admin)
{
	return poll(&(struct pollfd){ nl_socket_get_fd(admin->event), POLLIN, 0 }, 1, 0) > 0;
}

/* The kernel reports an overrun ahead of the older events that it has queued. The gap is after them. */
struct error *admin_wait(struct admin *admin, struct admin_event *event)
{
	struct delivery delivery = { .family = admin->family, .event = event };

	nl_socket_modify_cb(admin->event, NL_CB_VALID, NL_CB_CUSTOM, take_event, &delivery);
	while (!delivery.has_event) {
		int status;

		if (admin->has_missed_event && !has_queued_event(admin)) {
			admin->has_missed_event = false;
			*event = (struct admin_event){ .kind = ADMIN_MISSED };
			break;
		}
		status = nl_recvmsgs_default(admin->event);
		if (status == -NLE_NOMEM) /* libnl's word for ENOBUFS */
			admin->has_missed_event = true;
		else if (status < 0)
			return explain_library(status);
		if (delivery.unloaded)
			return error_remedy(error_new("the sampdrv module was unloaded"), "%s",
					    loading_advice());
	}
	return NULL;
}
