// SPDX-License-Identifier: GPL-2.0-only
#include "cputime/speeds.h"

#include "base/clock.h"

/* Work on a CPU that stored no sample joins its next record, unless it is more than this. */
#define MOST_CARRIED (200 * MILLISECOND)

void cpu_speeds_init(struct cpu_speeds *speeds, struct sampler *sampler,
		     const struct sampler_request *request, uint32_t event)
{
	*speeds = (struct cpu_speeds){
		.sampler = sampler,
		.cpus = &request->cpus,
		.event = event,
		.modes = sampler_modes(sampler, &request->events->items[event]),
		.recorded = xcalloc(sampler->cpu_limit, sizeof(*speeds->recorded)),
		.spent = xcalloc(sampler->cpu_limit, sizeof(*speeds->spent)),
	};
}

void cpu_speeds_deinit(struct cpu_speeds *speeds)
{
	free(speeds->recorded);
	free(speeds->spent);
}

void cpu_speeds_look(struct cpu_speeds *speeds)
{
	if (!speeds->sampler)
		return;
	speeds->look_time = speeds->sampler->time;
	if (speeds->sampler->reach == REACH_CPUS)
		cpu_time_read(speeds->cpus, speeds->spent, speeds->sampler->cpu_limit);
}

static struct cpu_totals read_totals(const struct cpu_speeds *speeds, uint32_t cpu)
{
	struct sampler *sampler = speeds->sampler;
	struct sampdrv_books counts;
	const struct sampdrv_event_books *event = &counts.events[speeds->event];
	unsigned __int128 cycles;

	if ((sampler->reach == REACH_CPUS && !speeds->spent[cpu].clock) ||
	    !sampler->operations->read_stats(sampler, cpu, &counts))
		return (struct cpu_totals){};
	cycles = event->busy_weight;
	if (event->counting_time)
		cycles = cycles * event->enabled_time / event->counting_time;
	return (struct cpu_totals){ speeds->look_time, cycles, counts.stored, event->enabled_time,
				    speeds->spent[cpu] };
}

void cpu_speeds_begin(struct cpu_speeds *speeds)
{
	if (!speeds->sampler)
		return;
	cpu_speeds_look(speeds);
	speeds->reach = speeds->sampler->reach;
	for (uint32_t cpu = 0; cpu < speeds->sampler->cpu_limit; cpu++)
		speeds->recorded[cpu] = read_totals(speeds, cpu);
	speeds->look_time = 0;
}

static double in_modes(uint32_t modes, double time, double user_share)
{
	return (modes & SAMPDRV_EVENT_USER ? time * user_share : 0) +
	       (modes & SAMPDRV_EVENT_KERNEL ? time * (1 - user_share) : 0);
}

/* Rounding can make it a little negative. */
static double busy_time(const struct cpu_speeds *speeds, const struct cpu_time *from,
			const struct cpu_time *to)
{
	double guest = speeds->sampler->skips_guests ? (double)(int64_t)(to->guest - from->guest) :
						       0;
	double busy = (double)(int64_t)(to->clock - from->clock - (to->away - from->away)) - guest;
	double user = (double)(int64_t)(to->user - from->user) - guest;
	double ticks = user + (double)(int64_t)(to->kernel - from->kernel);

	return in_modes(speeds->modes, busy, ticks > 0 ? user / ticks : 1);
}

static void record_cpu(struct cpu_speeds *speeds, struct result_writer *writer, uint32_t cpu,
		       double user_share)
{
	struct cpu_totals *from = &speeds->recorded[cpu], to = read_totals(speeds, cpu);
	bool is_whole = speeds->reach == REACH_CPUS;
	double time = is_whole ? busy_time(speeds, &from->spent, &to.spent) :
				 in_modes(speeds->modes,
					  (double)(int64_t)(to.enabled_time - from->enabled_time),
					  user_share);

	/* Some kernels count a CPU's idle time from 0 again once it has been offline. */
	if (!from->moment || !to.moment || to.spent.away + MOST_CARRIED < from->spent.away ||
	    (to.stored == from->stored && time > MOST_CARRIED)) {
		*from = to;
	} else if (to.stored != from->stored && to.cycles > from->cycles && time > 0) {
		result_add_account(writer,
				   &(struct result_account){
					   RESULT_ACCOUNT_CPU, speeds->event, cpu, RESULT_NO_THREAD,
					   is_whole ? RESULT_ACCOUNT_COARSE : 0, from->moment,
					   to.moment, (uint64_t)time, to.cycles - from->cycles });
		*from = to;
	}
}

void cpu_speeds_record(struct cpu_speeds *speeds, struct result_writer *writer, double user_share)
{
	if (!speeds->look_time)
		return;
	if (speeds->reach != speeds->sampler->reach) {
		cpu_speeds_begin(speeds);
		return;
	}
	for (uint32_t cpu = 0; cpu < speeds->sampler->cpu_limit; cpu++)
		record_cpu(speeds, writer, cpu, user_share);
	speeds->look_time = 0;
}
