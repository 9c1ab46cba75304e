// SPDX-License-Identifier: GPL-2.0-only
#include "driver/sampler/sample.h"

#include <linux/ptrace.h>
#include <linux/timekeeping.h>

#include "driver/stack/stack.h"

/* Only this interrupt writes the counts, so no atomic operation is needed. Other CPUs read them. */
static __always_inline void count_up(u64 *counter, u64 amount)
{
	WRITE_ONCE(*counter, *counter + amount);
}

/*
 * An interrupt that the idle task serves is work, and not idling. The sampler's own interrupt
 * accounts for one level of the hardirq count.
 */
static __always_inline bool is_idling(struct task_struct *task)
{
	return is_idle_task(task) && hardirq_count() <= HARDIRQ_OFFSET && !in_serving_softirq();
}

/*
 * The throttle caps its charge for an interrupt, to excuse a virtual CPU that stalls. That would
 * also excuse a stack in slow device memory. A stall is a single event, while such memory is slow
 * again, in the same walk or in the next. So a repetition is charged in full.
 */
static void charge_slow_reading(struct sampdrv_cpu *cpu, const struct sampdrv_stack *stack)
{
	if (cpu->taken - cpu->last_slow == 1 || sampdrv_stack_was_slow_twice(stack))
		cpu->throttle.spent += stack->reading_time;
	cpu->last_slow = cpu->taken;
}

static __always_inline bool store(struct sampdrv_cpu *cpu, const struct sampdrv_source *source,
				  struct pt_regs *regs, struct sampdrv_ids ids)
{
	struct task_struct *task = current;
	struct sampdrv_sample *sample;
	u32 size;

	sample = sampdrv_stack_reserve(source->stack, cpu->scope.spaces, regs, &cpu->samples,
				       &size);
	if (source->stack &&
	    unlikely(source->stack->reading_time > sampdrv_throttle_max_charge(&cpu->throttle)))
		charge_slow_reading(cpu, source->stack);
	if (unlikely(!sample))
		return false;
	sample->header.type = SAMPDRV_RECORD_SAMPLE;
	sample->header.flags = user_mode(regs) ? 0 : SAMPDRV_SAMPLE_KERNEL;
	sample->header.size = size;
	sample->ip = instruction_pointer(regs);
	sample->weight = source->period.length;
	sample->address_space = sampdrv_address_space_id(task->mm);
	sample->cgroup = sampdrv_scope_cgroup_id(&cpu->scope, task);
	sample->pid = ids.pid;
	sample->tid = ids.tid;
	sample->event = source->index;
	sample->time = ktime_get_mono_fast_ns();
	sampdrv_ring_commit(&cpu->samples, size);
	return true;
}

/*
 * A timer fires whatever the CPU does. A counter has counted only in the modes that were asked for,
 * so its sample is kept even if the interrupt comes late and finds the CPU in the other mode.
 */
static __always_inline bool timer_wants(const struct sampdrv_source *source, struct pt_regs *regs)
{
	u32 mode = user_mode(regs) ? SAMPDRV_EVENT_USER : SAMPDRV_EVENT_KERNEL;

	return (source->modes & mode) && !is_idling(current);
}

bool sampdrv_sample_take(struct sampdrv_cpu *cpu, struct sampdrv_source *source,
			 struct pt_regs *regs)
{
	struct sampdrv_ids ids;

	count_up(&cpu->taken, 1);
	if (unlikely(source->period.length != source->period.requested))
		count_up(&cpu->throttled, 1);
	if (likely(!is_idling(current)))
		count_up(&source->busy_weight, source->period.length);

	if ((cpu->is_timer && !timer_wants(source, regs)) ||
	    !sampdrv_scope_samples(&cpu->scope, current, &ids)) {
		count_up(&cpu->filtered, 1);
		return false;
	}
	if (likely(store(cpu, source, regs, ids)))
		count_up(&cpu->stored, 1);
	else
		count_up(&cpu->lost, 1);
	return true;
}
