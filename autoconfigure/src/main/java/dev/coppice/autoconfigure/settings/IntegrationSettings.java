package dev.coppice.autoconfigure.settings;

import static dev.coppice.spi.Setting.duration;
import static dev.coppice.spi.Setting.number;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import dev.coppice.Priority;
import dev.coppice.spi.Setting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Declares the settings of the starter's integrations. */
public final class IntegrationSettings {

    private static final List<Setting<?>> ALL = new ArrayList<>(Setting.ofTheRuntime());
    private static final Duration HOUR = ofHours(1);
    private static final Duration DAY = ofDays(1);

    public static final Setting<Boolean> SHEDDING = declare(Setting.of(
            "coppice.web.shedding.enabled", Boolean.class, false,
            "Whether requests are refused while the CPU, a connection pool or a limit that they use is overloaded."));
    public static final Setting<String> TENANT_HEADER = declare(Setting.of(
            "coppice.web.tenant-header", String.class, null,
            "The header that names a request's tenant. Tenants take turns at a gate, so a trusted proxy must set it."));
    public static final Setting<Duration> REQUEST_TIMEOUT = declare(duration(
            "coppice.web.request-timeout", Duration.ZERO, Duration.ZERO, DAY,
            "Each request's deadline. With 0 there is none."));
    public static final Setting<Integer> MAX_IN_FLIGHT = declare(number(
            "coppice.web.max-in-flight", 0, 0, 1_000_000,
            "Requests that may be in flight at once. With 0 there is no bound."));
    public static final Setting<Duration> RETRY_AFTER = declare(duration(
            "coppice.web.retry-after", ofSeconds(1), ofSeconds(1), HOUR,
            "What a 503 puts in Retry-After. With shedding or an adaptive limit, it is one to three times that."));
    public static final Setting<Boolean> RUN_ON_WORKERS = declare(Setting.of(
            "coppice.web.run-on-workers", Boolean.class, null,
            "Whether requests run on the runtime's workers. By default they do if the scheduler's type is set to "
                    + "coppice and the server uses Boot's virtual threads. On Jetty it always needs those."));
    public static final Setting<Boolean> CANCEL_ON_DISCONNECT = declare(Setting.of(
            "coppice.web.cancel-on-disconnect", Boolean.class, false,
            "Whether a GET, a HEAD or a request to a safe path is cancelled when its client has gone."));

    public static final Setting<String> PATH_PATTERN = declare(Setting.of(
            "coppice.web.paths[].pattern", String.class, null,
            "An Ant-style pattern. The first to match the path that Spring MVC routes by applies, with or without "
                    + "spring.mvc.servlet.path. Required."));
    public static final Setting<Duration> PATH_TIMEOUT = declare(duration(
            "coppice.web.paths[].request-timeout", null, Duration.ZERO, DAY,
            "A deadline in place of the global one. With 0 there is none."));
    public static final Setting<Integer> PATH_MAX_IN_FLIGHT = declare(number(
            "coppice.web.paths[].max-in-flight", null, 0, 1_000_000,
            "A bound of these paths' own, in place of the global one. With 0 there is none."));
    public static final Setting<Priority> PATH_PRIORITY = declare(Setting.of(
            "coppice.web.paths[].priority", Priority.class, Priority.NORMAL,
            "How much these requests matter. Gates serve a higher priority first, and shed it last."));
    static final Setting<Boolean> PATH_CANCEL_ON_DISCONNECT = declare(Setting.of(
            "coppice.web.paths[].cancel-on-disconnect", Boolean.class, null,
            "The same switch for these paths, in place of the global one. With true it covers every method, and makes "
                    + "them safe unless that is set to false."));
    static final Setting<Boolean> PATH_SAFE = declare(Setting.of(
            "coppice.web.paths[].safe", Boolean.class, null,
            "Whether these requests may be cut after an effect, as a search by POST may. By default only a GET, HEAD "
                    + "or OPTIONS may, and any other is all or nothing."));
    static final Setting<Boolean> PATH_WAIT_FOR_STREAMS = declare(Setting.of(
            "coppice.web.paths[].wait-for-streams", Boolean.class, null,
            "Whether shutdown waits for these paths' event streams. By default it ends those of a GET, and waits for "
                    + "the others."));

    public static final Setting<String> DEADLINE_HEADER = declare(Setting.of(
            "coppice.web.deadline-header.name", String.class, "X-Request-Timeout-Ms",
            "The header that carries the time left, in milliseconds."));
    public static final Setting<Boolean> ACCEPT_DEADLINE = declare(Setting.of(
            "coppice.web.deadline-header.accept", Boolean.class, false,
            "Whether that header may shorten a request's deadline. A malformed value is ignored."));
    public static final Setting<Boolean> SEND_DEADLINE = declare(Setting.of(
            "coppice.web.deadline-header.send", Boolean.class, false,
            "Whether every client built with Boot's RestClient.Builder sends it."));

    public static final Broker KAFKA = broker("kafka", "record or batch");
    public static final Broker RABBIT = broker("rabbit", "message or batch");
    public static final Broker JMS = broker("jms", "message");
    static final List<Broker> BROKERS = List.of(KAFKA, RABBIT, JMS);

    public static final Setting<Duration> SHUTDOWN_TIMEOUT = declare(duration(
            "coppice.shutdown.timeout", null, ofMillis(100), DAY,
            "The whole budget. By default 25 s, or long enough for the waits that Boot's own settings ask for."));
    public static final Setting<Duration> SHUTDOWN_DELAY = declare(duration(
            "coppice.shutdown.delay", Duration.ZERO, Duration.ZERO, DAY,
            "How long the server still takes requests after readiness goes off. Part of the budget."));
    public static final Setting<Duration> SHUTDOWN_CLEANUP = declare(duration(
            "coppice.shutdown.cleanup", null, Duration.ZERO, DAY,
            "The end of the budget, in which cancelled work cleans up. By default a fifth of it."));

    public static final Setting<Duration> JDBC_GRACE = declare(duration(
            "coppice.jdbc.grace", null, Duration.ZERO, HOUR,
            "How long cancelled code may start JDBC work. By default coppice.tasks.grace."));
    public static final Setting<Duration> JDBC_CANCEL_TIMEOUT = declare(duration(
            "coppice.jdbc.cancel-timeout", ofSeconds(2), ofMillis(10), HOUR,
            "How long a cancelled call may go on before its connection is aborted."));

    public static final Setting<Integer> MAX_NAMES = declare(number(
            "coppice.metrics.max-names", 100, 0, 10_000,
            "Names that become tags: of tasks, of channels, and of each kind of root."));

    public static final Setting<Boolean> ASYNC = declare(Setting.of(
            "coppice.async.enabled", Boolean.class, null,
            "Whether Boot's applicationTaskExecutor runs on the runtime. By default, if virtual threads are enabled. "
                    + "An executor of your own is left alone."));

    public static final Setting<Integer> FLEET_PERMITS = declare(number(
            "coppice.limits.*.fleet-permits", null, 1, 1_000_000,
            "Calls that may run at once in all replicas with the same spring.application.name. It needs Redis."));

    static {
        integration("web", "Whether requests are root scopes.");
        integration("grpc", "Whether gRPC calls are root scopes on the server, and follow their tree on a client.");
        integration("kafka", "Whether the deliveries of Kafka listeners are root scopes, and a send is an effect.");
        integration("rabbit", "Whether the deliveries of RabbitMQ listeners are root scopes, and a send is an effect.");
        integration("jms", "Whether the deliveries of JMS listeners are root scopes, and a send is an effect.");
        integration("redis", "Whether a write to Redis is an effect, a cancellation interrupts a read, and the "
                + "records of a stream's listener are root scopes.");
        integration("scheduling", "Whether @Scheduled runs and Quartz jobs are root scopes.");
        integration("jdbc", "Whether DataSource beans honour cancellation.");
        integration("shutdown", "Whether the web server, message listeners and the runtime share one budget.");
        integration("context", "Whether tasks get the trace, MDC, locale, security context and your TaskDecorators.");
        integration("tracing", "Whether tasks are spans, and long waits at gates are events, with Micrometer Tracing.");
        integration("limited", "Whether @Limited has effect.");
        integration("resilience4j", "Whether limits use Resilience4j, your breakers and retries know of cancellation, "
                + "and the endpoint shows their state.");
        integration("http-client", "Whether the HTTP clients that Boot builds honour cancellation and limits.");
        integration("fleet", "Whether replicas share their fleet-permits. If not, each has them all, without Redis.");
        integration("actuator", "Whether to add the endpoint and the health indicator.");
        integration("metrics", "Whether to register the meters.");
        for (String kind : List.of("retry", "circuit-breaker", "rate-limiter")) {
            declare(Setting.of("coppice.limits.*." + kind, String.class, null,
                    "The Resilience4j " + kind.replace('-', ' ') + " to wrap each call in."));
        }
        declare(Setting.of("coppice.limits.*.hosts", String.class, null,
                "The hosts, each with or without a port, to which every HTTP call takes a permit."));
        declare(Setting.of("coppice.limits.*.client-groups", String.class, null,
                "The groups of @HttpExchange clients whose every call takes a permit."));
    }

    private IntegrationSettings() {}

    private static Broker broker(String name, String delivery) {
        return new Broker(name,
                declare(duration("coppice." + name + ".timeout", Duration.ZERO, Duration.ZERO, DAY,
                        "The deadline of each " + delivery + " that a listener gets. With 0 there is none.")),
                declare(duration("coppice." + name + ".listeners.*.timeout", null, Duration.ZERO, DAY,
                        "The same, for the listener with that id.")));
    }

    /** Declares the switch that {@link ConditionalOnIntegration} reads. */
    private static void integration(String name, String description) {
        declare(Setting.of("coppice." + name + ".enabled", Boolean.class, true, description));
    }

    private static <T extends Comparable<T>> Setting<T> declare(Setting<T> setting) {
        ALL.add(setting);
        return setting;
    }

    /** These and the runtime's own. */
    static List<Setting<?>> all() {
        return List.copyOf(ALL);
    }

    /** Whether a setting is that of a limit, a listener or a path's rule. */
    static boolean isPerEntry(Setting<?> setting) {
        return setting.name().contains("*") || setting.name().contains("[]");
    }

    /** The timeouts of all of one broker's listeners, and of a single one. */
    public record Broker(String name, Setting<Duration> ofAll, Setting<Duration> ofOne) {}
}
