package dev.coppice.benchmarks;

import dev.coppice.Limit;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.fleet.CoppiceFleetAutoConfiguration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.TearDown;
import org.redisson.Redisson;
import org.redisson.api.RSemaphore;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** A shared limit against a local one, and against Redisson's semaphore. Redis is on the port in {@code REDIS}. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up methods.
public class Sharing extends Workload {
    private static final String HOST = "127.0.0.1";
    private static final int PERMITS = 8;
    private static final int CALLS = 1000;

    @Param({"coppice", "a local limit", "Redisson"})
    public String contender = "";

    private final List<Runnable> closers = new ArrayList<>();
    private Consumer<Runnable> limited;

    /** The callers are the same for all three. */
    @Override
    String contender() {
        return "coppice";
    }

    @Override
    void prepare() {
        int port = Integer.parseInt(System.getenv("REDIS"));
        limited = contender.equals("Redisson") ? redisson(port) : coppice(port);
    }

    private Consumer<Runnable> coppice(int port) {
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("benchmark", Map.of(
                "spring.application.name", UUID.randomUUID().toString(),
                "coppice.limits.limit." + (contender.equals("coppice") ? "fleet-permits" : "permits"), PERMITS)));
        context.registerBean(LettuceConnectionFactory.class, () -> new LettuceConnectionFactory(HOST, port));
        context.register(CoppiceAutoConfiguration.class, CoppiceFleetAutoConfiguration.class);
        context.refresh();
        closers.add(context::close);
        Limit limit = context.getBean(TaskRuntime.class).limit("limit");
        if (limit.permits() != PERMITS) {
            throw new IllegalStateException("The limit has " + limit.permits() + " permits. Is Redis up?");
        }
        return call -> limit.run(call::run);
    }

    private Consumer<Runnable> redisson(int port) {
        Config config = new Config();
        config.useSingleServer().setAddress("redis://" + HOST + ":" + port);
        RedissonClient client = Redisson.create(config);
        closers.add(client::shutdown);
        RSemaphore semaphore = client.getSemaphore(UUID.randomUUID().toString());
        semaphore.trySetPermits(PERMITS);
        return call -> {
            semaphore.acquireAsync().toCompletableFuture().join(); // What acquire() does, without its exception.
            try {
                call.run();
            } finally {
                semaphore.release();
            }
        };
    }

    @Benchmark
    @OperationsPerInvocation(10 * CALLS)
    @Row(name = "A shared `Limit`, one caller", eachPeer = true)
    public long alone() throws Exception {
        return Limiting.call(subject, limited, 1, 10 * CALLS, () -> {});
    }

    @Benchmark
    @OperationsPerInvocation(64 * CALLS / 10)
    @Row(name = "A shared `Limit`, 64 callers that yield inside it", eachPeer = true)
    public long contended() throws Exception {
        return Limiting.call(subject, limited, 64, CALLS / 10, subject::yieldNow);
    }

    @TearDown
    public void disconnect() {
        closers.forEach(Runnable::run);
    }
}
