package dev.coppice.autoconfigure.settings;

import dev.coppice.SchedulerType;
import dev.coppice.WhenFull;
import dev.coppice.spi.Setting;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code coppice.*} properties, apart from the {@link IntegrationSwitches}. Each {@code @param} is the description
 * that an IDE and the reference show. The ranges of the runtime's own settings are in {@link Setting#ofTheRuntime()}.
 *
 * @param limits Limits on concurrent calls, by name. Case, dashes and underscores in a name do not matter.
 */
@ConfigurationProperties("coppice")
public record CoppiceProperties(
        @DefaultValue Scheduler scheduler,
        @DefaultValue Tasks tasks,
        @DefaultValue Blocking blocking,
        @DefaultValue Compute compute,
        @DefaultValue Map<String, LimitProperties> limits,
        @DefaultValue Diagnostics diagnostics,
        @DefaultValue @NestedConfigurationProperty WebProperties web,
        @DefaultValue @NestedConfigurationProperty BrokerProperties kafka,
        @DefaultValue @NestedConfigurationProperty BrokerProperties rabbit,
        @DefaultValue @NestedConfigurationProperty BrokerProperties jms,
        @DefaultValue Propagation propagation,
        @DefaultValue Shutdown shutdown,
        @DefaultValue Jdbc jdbc,
        @DefaultValue Metrics metrics) {

    /** Returns the total of each limit that the replicas share. */
    public Map<String, Integer> fleetPermits() {
        Map<String, Integer> totals = new TreeMap<>();
        limits.forEach((name, limit) -> {
            if (limit.fleetPermits() instanceof Integer total) {
                totals.put(name, total);
            }
        });
        return totals;
    }

    /**
     * What carries virtual threads.
     *
     * @param type The scheduler. With auto it is jdk. The coppice scheduler needs java.lang open, and also carries the
     *     JDK's socket pollers, and requests on virtual threads.
     * @param workers Workers of the coppice scheduler. By default one for each processor, and at least 2.
     * @param stallThreshold How long one run may hold a worker before it is a stall.
     * @param maxSpares Workers that may stand in for stalled ones.
     */
    public record Scheduler(
            @DefaultValue("auto") SchedulerType type,
            @Nullable Integer workers,
            @DefaultValue("100ms") Duration stallThreshold,
            @DefaultValue("16") int maxSpares) {}

    /**
     * The bound on tasks, and the times of a cancellation.
     *
     * @param maxLive Tasks that may be live; roots are refused at 90% of it. By default 50,000, or one for each 10 KB
     *     of a heap under 500 MB.
     * @param grace How long cancelled code may clean up, from when it notices.
     * @param interruptAgainAfter How long cancelled code may go on before it is interrupted again. With 0 it never is.
     * @param overrun How long work that is unsafe to cut may go on after its cancellation or deadline. Then it is cut.
     */
    public record Tasks(
            @Nullable Integer maxLive,
            @DefaultValue("500ms") Duration grace,
            @DefaultValue("5s") Duration interruptAgainAfter,
            @DefaultValue("30s") Duration overrun) {}

    /**
     * The blocking pool.
     *
     * @param maxThreads Threads that the blocking pool grows to before it queues.
     * @param queueCapacity Jobs that may wait for a thread. Unless you set it, a request that has had an effect is
     *     exempt.
     * @param whenFull Whether a job that finds the queue full is refused, or waits within its deadline.
     */
    public record Blocking(
            @DefaultValue("64") int maxThreads,
            @Nullable Integer queueCapacity,
            @DefaultValue("refuse") WhenFull whenFull) {}

    /**
     * The compute pool.
     *
     * @param threads Threads for CPU work. By default one for each processor.
     * @param queueCapacity Jobs that may wait for a thread. Unless you set it, a request that has had an effect is
     *     exempt.
     * @param whenFull Whether a job that finds the queue full is refused, or waits within its deadline.
     */
    public record Compute(
            @Nullable Integer threads,
            @Nullable Integer queueCapacity,
            @DefaultValue("refuse") WhenFull whenFull) {}

    /**
     * What the endpoint keeps.
     *
     * @param findingWindow How long a past event stays a finding. Ten samples are taken in that time.
     * @param slowThreshold How long a tree must last to be kept among the slow ones.
     */
    public record Diagnostics(
            @DefaultValue("10s") Duration findingWindow,
            @DefaultValue("1s") Duration slowThreshold) {}

    /**
     * What travels between services.
     *
     * @param sendTo The hosts, host patterns, client groups and brokers that are told a call's deadline, priority and
     *     tenant.
     * @param accept Whether to trust what callers and messages say of those, and tell callers when a retry cannot help.
     */
    public record Propagation(@DefaultValue List<String> sendTo, @DefaultValue("false") boolean accept) {}

    /**
     * The shutdown budget.
     *
     * @param enabled Whether the web server, message listeners and the runtime share one budget.
     * @param timeout The whole budget. By default 25 s, or long enough for the waits that Boot's own settings ask for.
     * @param delay How long the server still takes requests after readiness goes off. Part of the budget.
     * @param cleanup The end of the budget, in which cancelled work cleans up. By default a fifth of it.
     */
    public record Shutdown(
            @DefaultValue("true") boolean enabled,
            @Range(min = "100ms", max = "24h") @Nullable Duration timeout,
            @Range(min = "0", max = "24h") @DefaultValue("0") Duration delay,
            @Range(min = "0", max = "24h") @Nullable Duration cleanup) {}

    /**
     * Cancellation of SQL.
     *
     * @param enabled Whether DataSource beans honour cancellation.
     * @param cancelTimeout How long a cancelled call may go on before its connection is aborted.
     */
    public record Jdbc(
            @DefaultValue("true") boolean enabled,
            @Range(min = "10ms", max = "1h") @DefaultValue("2s") Duration cancelTimeout) {}

    /**
     * Micrometer's meters.
     *
     * @param enabled Whether to register the meters.
     * @param maxNames Names that become tags: of tasks, of channels, and of each kind of root.
     */
    public record Metrics(
            @DefaultValue("true") boolean enabled,
            @Range(min = "0", max = "10000") @DefaultValue("100") int maxNames) {}
}
