package dev.coppice.autoconfigure.settings;

import dev.coppice.SchedulerType;
import dev.coppice.WhenFull;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Everything under {@code coppice}.
 *
 * @param limits Limits on concurrent calls, by name. Case, dashes and underscores in a name do not matter.
 */
@ConfigurationProperties("coppice")
public record CoppiceProperties(
        @DefaultValue Scheduler scheduler,
        @DefaultValue Tasks tasks,
        @DefaultValue Blocking blocking,
        @DefaultValue Compute compute,
        @DefaultValue Map<String, Limit> limits,
        @DefaultValue Web web,
        @DefaultValue Shutdown shutdown,
        @DefaultValue Jdbc jdbc,
        @DefaultValue Diagnostics diagnostics,
        @DefaultValue Async async,
        @DefaultValue Metrics metrics,
        @DefaultValue Integration scheduling,
        @DefaultValue Integration context,
        @DefaultValue Integration limited,
        @DefaultValue Integration resilience4j,
        @DefaultValue Integration httpClient,
        @DefaultValue Integration actuator) {

    /**
     * What carries the tasks.
     *
     * @param type Scheduler to use. With auto, it is coppice where java.lang is open, and otherwise jdk.
     * @param workers Workers of the coppice scheduler, up to 1024. By default one for each processor, and at least 2.
     * @param stallThreshold How long one run may hold a worker before it is a stall, from 10ms to 1h.
     * @param maxSpares Spare workers that may stand in for stalled ones, up to 256.
     */
    public record Scheduler(
            @DefaultValue("auto") SchedulerType type,
            @Nullable Integer workers,
            @DefaultValue("100ms") Duration stallThreshold,
            @DefaultValue("16") int maxSpares) {}

    /**
     * The bound on tasks, and what cancelled ones may do.
     *
     * @param maxLive Tasks that may be live, up to 100 million. New roots are refused at 90% of it. By default
     *     50000, or one for each 10 KB of a heap that is smaller than 500 MB.
     * @param grace How long cancelled code may clean up, from when it notices, up to 1h.
     * @param interruptAgainAfter How long cancelled code may go on before it is interrupted again, up to 1h. With 0 it
     *     never is.
     */
    public record Tasks(
            @Nullable Integer maxLive,
            @DefaultValue("500ms") Duration grace,
            @DefaultValue("5s") Duration interruptAgainAfter) {}

    /**
     * The blocking pool.
     *
     * @param maxThreads Threads that the pool grows to before it queues, up to 10000.
     * @param queueCapacity Jobs that may wait for a thread, up to 1 million.
     * @param whenFull Whether a job that finds the queue full is refused, or waits within its deadline.
     */
    public record Blocking(
            @DefaultValue("64") int maxThreads,
            @DefaultValue("1000") int queueCapacity,
            @DefaultValue("refuse") WhenFull whenFull) {}

    /**
     * The compute pool.
     *
     * @param threads Threads for CPU work, up to 10000. By default one for each processor.
     * @param queueCapacity Jobs that may wait for a thread, up to 1 million.
     * @param whenFull Whether a job that finds the queue full is refused, or waits within its deadline.
     */
    public record Compute(
            @Nullable Integer threads,
            @DefaultValue("1000") int queueCapacity,
            @DefaultValue("refuse") WhenFull whenFull) {}

    /**
     * One limit.
     *
     * @param permits Calls that may run at once, up to 1 million. Required.
     * @param maxWaiters Callers that may wait for a permit, up to 1 million.
     * @param maxWait How long a caller may wait for a permit, up to 1h.
     * @param retry Resilience4j retry to wrap calls in.
     * @param circuitBreaker Resilience4j circuit breaker to wrap calls in.
     * @param rateLimiter Resilience4j rate limiter to wrap calls in.
     */
    public record Limit(
            @Nullable Integer permits,
            @DefaultValue("1000") int maxWaiters,
            @DefaultValue("5s") Duration maxWait,
            @DefaultValue("") String retry,
            @DefaultValue("") String circuitBreaker,
            @DefaultValue("") String rateLimiter) {}

    /**
     * Servlet requests.
     *
     * @param enabled Whether each dispatch is a root scope.
     * @param requestTimeout Deadline of each request, up to 24h. With 0 there is none.
     * @param maxInFlight Requests that may be handled at once, up to 1 million. With 0 there is no bound.
     * @param retryAfter What a refusal puts in Retry-After, from 1s to 1h.
     * @param runOnWorkers Whether Tomcat's requests run on the runtime's workers.
     * @param paths Rules that change the timeout or the bound for some paths. The first that matches applies.
     */
    public record Web(
            @DefaultValue("true") boolean enabled,
            @DefaultValue("0") Duration requestTimeout,
            @DefaultValue("0") int maxInFlight,
            @DefaultValue("1s") Duration retryAfter,
            @DefaultValue("false") boolean runOnWorkers,
            @DefaultValue List<PathRule> paths,
            @DefaultValue DeadlineHeader deadlineHeader) {}

    /**
     * A rule for some paths.
     *
     * @param pattern Ant-style pattern for the path within the application.
     * @param requestTimeout Deadline in place of the global one. With 0 there is none.
     * @param maxInFlight Bound of these paths' own, in place of the global one. With 0 there is none.
     */
    public record PathRule(
            @DefaultValue("") String pattern, @Nullable Duration requestTimeout, @Nullable Integer maxInFlight) {}

    /**
     * The header that carries the time left, in milliseconds.
     *
     * @param name Name of the header that carries the time left, in milliseconds.
     * @param accept Whether an incoming header may shorten a request's deadline.
     * @param send Whether clients from Boot's RestClient.Builder send the header.
     */
    public record DeadlineHeader(
            @DefaultValue("X-Request-Timeout-Ms") String name,
            @DefaultValue("false") boolean accept,
            @DefaultValue("false") boolean send) {}

    /**
     * The shutdown budget.
     *
     * @param enabled Whether the web server's drain and the runtime's share one budget.
     * @param timeout The whole budget, from 100ms to 24h. By default 25s, or long enough to drain for
     *     spring.lifecycle.timeout-per-shutdown-phase or an await-termination-period, if one is set.
     * @param delay How long the server still takes requests after readiness has gone off. Part of the budget.
     * @param cleanup The end of the budget, in which cancelled work cleans up. By default a fifth of it.
     */
    public record Shutdown(
            @DefaultValue("true") boolean enabled,
            @Nullable Duration timeout,
            @DefaultValue("0") Duration delay,
            @Nullable Duration cleanup) {}

    /**
     * Cancellation of JDBC calls.
     *
     * @param enabled Whether DataSource beans honour cancellation.
     * @param grace How long cancelled code may start JDBC work, up to 1h. By default coppice.tasks.grace.
     * @param cancelTimeout How long a cancelled call may go on before its connection is aborted, from 10ms to 1h.
     */
    public record Jdbc(
            @DefaultValue("true") boolean enabled,
            @Nullable Duration grace,
            @DefaultValue("2s") Duration cancelTimeout) {}

    /**
     * What counts as worth reporting.
     *
     * @param findingWindow How long a past event stays a finding, from 500ms to 1h. Ten samples are taken in that time.
     * @param slowThreshold How long a tree must last to be kept among the slow ones, from 1ms to 1h.
     */
    public record Diagnostics(
            @DefaultValue("10s") Duration findingWindow, @DefaultValue("1s") Duration slowThreshold) {}

    /**
     * Boot's task executor.
     *
     * @param enabled Whether applicationTaskExecutor runs on the runtime. By default, if virtual threads are enabled.
     */
    public record Async(@Nullable Boolean enabled) {}

    /**
     * Micrometer meters.
     *
     * @param enabled Whether to register the meters.
     * @param maxNames Distinct task names, and channel names, that become tags, up to 10000.
     */
    public record Metrics(@DefaultValue("true") boolean enabled, @DefaultValue("100") int maxNames) {}

    /**
     * An integration without further settings.
     *
     * @param enabled Whether this integration is on.
     */
    public record Integration(@DefaultValue("true") boolean enabled) {}
}
