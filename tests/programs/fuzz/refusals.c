// SPDX-License-Identifier: GPL-2.0-only
/*
 * A refusal needs one logged reason, unless it is not the module's. That is never
 * assumed from the errno: a twin of the request, which the module has no say in,
 * must be refused in the same way.
 */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "fuzz.h"
#include "lib/kmsg.h"

#define NO_SUCH_CLOCK	1000

/* By value, since perf writes to an attr whose size it dislikes. */
static int open_request(struct request request)
{
	return syscall(SYS_perf_event_open, &request.attr, request.pid, request.cpu, request.group,
		       request.flags);
}

static bool fails_with(struct request twin, int error)
{
	int fd = open_request(twin);

	if (fd < 0)
		return errno == error && !kmsg_new_answers();
	close(fd);
	return false;
}

static struct request without_stack(struct request request)
{
	request.attr.sample_type &= ~PERF_SAMPLE_BRANCH_STACK;
	return request;
}

static bool perf_refuses(struct request twin, int error)
{
	twin.attr.type = PERF_TYPE_SOFTWARE;
	twin.attr.config = PERF_COUNT_SW_DUMMY;
	/* perf gives this clock only to a PMU that has no NMI. */
	if (twin.attr.clockid == CLOCK_REALTIME)
		twin.attr.clockid = NO_SUCH_CLOCK;

	/* perf checks the filter first, and then a software event refuses any stack. */
	return (error != EOPNOTSUPP && fails_with(twin, error)) ||
	       fails_with(without_stack(twin), error);
}

static bool cpu_pmu_refuses(struct request twin, int error)
{
	if (names_our_pmu(&twin) && is_core_event(&twin)) {
		twin.attr.type = PERF_TYPE_RAW;
		twin.attr.config = twin.attr.config ?: EVENT_TAKEN_BRANCHES;
	}
	return names_cpu_pmu(&twin) && fails_with(without_stack(twin), error);
}

/* A precise sampler's refusal is logged later, if at all. The suite "refusals" covers it. */
static bool concerns_us(const struct request *request)
{
	if (is_core_event(request) && has_stack(request))
		return !request->attr.precise_ip && (adopts || names_our_pmu(request));
	return names_our_pmu(request);
}

/* Return: whether a refusal was silent, and so still has to be accounted for. */
static bool judge_log(const struct request *request, int error)
{
	int lines = kmsg_new_answers();
	const char *cure = strstr(kmsg_last_line(), "; ");

	if (!lines)
		return error;
	if (lines > 1 || !cure || !cure[2])
		fault(BAD_LOGS, request, "the log is not one line of cause and cure");
	else if (error)
		count(EXPLAINED);
	else if (fault(BAD_LOGS, request, "a call that succeeded logged a line"))
		note("  %s", kmsg_last_line());
	return false;
}

static void judge_silence(const struct request *request, int error, bool twin_is_refused)
{
	if (twin_is_refused)
		count(REFUSED_BY_PERF);
	else if (fault(BAD_LOGS, request, "a refusal has no logged reason"))
		note("  %s", strerror(error));
}

int judged_open(const struct request *request)
{
	int fd, error;

	pthread_mutex_lock(&shared->log_lock);
	kmsg_mark();
	fd = open_request(*request);
	error = fd < 0 ? errno : 0;
	/* Another CPU may change the group before the twin is tried, so a silence must repeat. */
	if (judge_log(request, error) && concerns_us(request))
		judge_silence(request, error,
			      perf_refuses(*request, error) || cpu_pmu_refuses(*request, error) ||
			      !fails_with(*request, error));
	pthread_mutex_unlock(&shared->log_lock);
	return fd;
}

static bool perf_refuses_period(const struct request *request, uint64_t period, int error)
{
	struct perf_event_attr twin = counting_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	bool refused;
	int fd;

	twin.freq = request->attr.freq;
	twin.sample_period = !!request->attr.sample_period;
	fd = must_open(&twin, 0, -1, -1);
	refused = ioctl(fd, PERF_EVENT_IOC_PERIOD, &period) && errno == error;
	close(fd);
	return refused;
}

/* Every other ioctl is perf's alone to refuse. */
void judged_set_period(const struct request *request, int fd, uint64_t period)
{
	int error;

	pthread_mutex_lock(&shared->log_lock);
	kmsg_mark();
	error = ioctl(fd, PERF_EVENT_IOC_PERIOD, &period) ? errno : 0;
	if (judge_log(request, error) && concerns_us(request))
		judge_silence(request, error, perf_refuses_period(request, period, error));
	pthread_mutex_unlock(&shared->log_lock);
}
