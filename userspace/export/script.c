// SPDX-License-Identifier: GPL-2.0-only
#include "export/script.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "export/export.h"

void script_init(struct script *script, const struct script_dialect *dialect,
		 const struct profile_sequence *sequence, const char *event, FILE *out)
{
	*script = (struct script){ dialect, sequence, event, .out = out };
	for (size_t i = 0; i < pool_count(&sequence->frames); i++)
		vector_push(&script->frames,
			    dialect->spell_frame(profile_sequence_frame(sequence, i)));
	vector_for_each(thread, &sequence->threads) {
		AUTO_FREE char *name = dialect->spell_thread(thread);

		vector_push(&script->threads,
			    xasprintf("%s %u/%u", name, thread->pid, thread->tid));
	}
}

void script_deinit(struct script *script)
{
	strings_deinit(&script->frames);
	strings_deinit(&script->threads);
}

void script_write_remarks(const struct profile_query *query, FILE *out)
{
	CLEANUP(strings_deinit) struct strings remarks = {};

	export_list_remarks(query, &remarks);
	vector_for_each(remark, &remarks) {
		AUTO_FREE char *printable = text_printable(*remark);

		fprintf(out, "# %s\n", printable);
	}
}

static void write_first_line(const struct script *script, const char *thread, uint32_t cpu,
			     uint64_t time, uint64_t period)
{
	bool is_fine = script->dialect->has_nanoseconds;

	fprintf(script->out, "%s [%03u] %" PRIu64 ".%0*" PRIu64 ": %*" PRIu64 " %s:\n", thread, cpu,
		time / SECOND, is_fine ? 9 : 6, time % SECOND / (is_fine ? 1 : 1000),
		script->dialect->period_width, period, script->event);
}

void script_write_step(const struct script *script, const struct profile_step *step, uint64_t time,
		       uint64_t period)
{
	write_first_line(script, script->threads.items[step->thread], step->cpu, time, period);
	profile_sequence_for_each_call(call, script->sequence, step->call)
		fputs(script->frames.items[call->frame], script->out);
	fputc('\n', script->out);
}

void script_write_filler(const struct script *script, const char *thread, const char *frame,
			 uint32_t cpu, uint64_t time)
{
	write_first_line(script, thread, cpu, time, 0);
	fprintf(script->out, "%s\n", frame);
}
