package dev.coppice.autoconfigure;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.waitForever;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.settings.ReferenceTest;
import dev.coppice.channel.Overflow;
import dev.coppice.spi.Caller;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.EnableAsync;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds the list of promised names to a running application: none is missing, and none is unlisted. */
@Tag("opens") // Some meters and fields exist only on the coppice scheduler.
class PublicNamesTest {
    /** The endpoint's maps whose keys are the application's own names. */
    private static final Set<String> BY_NAME =
            Set.of("limits", "channels", "admission", "roots", "circuitBreakers", "bulkheads");

    private final Set<String> found = new TreeSet<>();
    private volatile boolean done;

    @Test
    void theProductHasExactlyTheListedNames() throws Exception {
        List<String> listed = Files.readAllLines(Path.of("../config/public-names.txt")).stream()
                .filter(line -> !line.isEmpty() && !line.startsWith("#")).toList();
        try (Server redis = Server.redis(); App app = App.start(List.of(Application.class),
                "coppice.scheduler.type=coppice",
                "coppice.limits.one.permits=1", "coppice.limits.shared.fleet-permits=2", "test.with=data.redis",
                "spring.application.name=shop", "spring.data.redis.url=redis://127.0.0.1:" + redis.port(),
                "coppice.web.paths[0].pattern=/reports/**",
                "coppice.web.max-in-flight=10", "coppice.diagnostics.finding-window=2s", "spring.jmx.enabled=true",
                "management.endpoint.runtimetuning.access=unrestricted",
                "management.endpoints.jmx.exposure.include=runtime", "management.endpoint.health.show-details=always",
                "resilience4j.circuitbreaker.instances.one.sliding-window-size=1",
                "resilience4j.bulkhead.instances.one.max-concurrent-calls=1")) {
            addProperties();
            addBeans(app.context().getBeanFactory(), listed);
            try {
                provokeEveryField(app);
                // Some fields appear only with the first sample or stall. If one never does, the assertion names it.
                catchThrowable(() -> eventually(() -> {
                    addWhatIsReported(app);
                    return found.containsAll(listed);
                }));
            } finally {
                done = true;
            }
        }
        assertThat(found).containsExactlyInAnyOrderElementsOf(listed);
    }

    private void addProperties() throws IOException {
        for (Resource metadata : new PathMatchingResourcePatternResolver()
                .getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
            JsonMapper.shared().readTree(metadata.getContentAsByteArray()).path("properties").valueStream()
                    .map(property -> property.get("name").asString()).filter(name -> name.contains("coppice"))
                    .forEach(name -> found.add("property " + name));
        }
        ReferenceTest.keys().forEach(key -> found.add("property " + key));
    }

    private void addBeans(ConfigurableListableBeanFactory beans, List<String> listed) {
        // Only those that the docs show are promised. The others may be renamed.
        listed.stream().filter(line -> line.startsWith("bean ") && beans.containsBean(line.substring("bean ".length())))
                .forEach(found::add);
        ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> name.startsWith("dev.coppice")).forEach(name -> found.add("configuration " + name));
    }

    private void provokeEveryField(App app) {
        TaskRuntime runtime = app.bean(TaskRuntime.class);
        runtime.channel("one", 1, Overflow.WAIT);
        app.bean(CircuitBreakerRegistry.class).circuitBreaker("one").executeRunnable(() -> {});
        try (var _ = MDC.putCloseable("traceId", "1")) {
            catchThrowable(() -> runtime.scope("late", ofMillis(1), _ -> waitForever()));
        }
        runtime.limit("one").run(() -> catchThrowable(() -> runtime.limit("one").run(() -> {})));
        eventually(() -> app.json("/actuator/runtime").get("incidents").findValue("endedAt") != null);
        runtime.spawnRoot("ended", () -> 1).join();
        app.call("POST", "/actuator/runtimetuning/limits/one", "{\"max-wait\": \"1h\", \"expires-in\": \"1h\"}");
        CountDownLatch spinning = new CountDownLatch(1);
        Task<Void> spinner = runtime.root("root").timeout(ofHours(1)).spawn(() -> runtime.rootScope("message", "scope")
                .tenant("tenant").run(scope -> scope.spawn("spinner", () -> {
                    spinning.countDown();
                    while (!done) {
                        Thread.onSpinWait();
                    }
                })));
        eventually(() -> spinning.getCount() == 0);
        spinner.cancel();
    }

    private void addWhatIsReported(App app) {
        TaskRuntime runtime = app.bean(TaskRuntime.class);
        runtime.limit("one").run(() -> catchThrowable(
                runtime.root("waiter").timeout(ofMillis(20)).spawn(() -> runtime.limit("one").call(() -> 1))::join));
        runtime.rootScope("message", "unlucky").run(_ -> Caller.current().noteCallEnded("stock", "503"));
        addFields("tuning ", app.json("/actuator/runtimetuning"));
        addFields("runtime ", app.json("/actuator/runtime"));
        addFields("health ", app.json("/actuator/health").at("/components/coppice/details"));
        JsonNode tasks = app.json("/actuator/runtime/tasks");
        addFields("tasks ", tasks);
        addFields("stack ", app.json("/actuator/runtime/tasks?thread=" + tasks.at("/trees/0/thread")));
        app.bean(MeterRegistry.class).getMeters().stream().map(meter -> meter.getId())
                .filter(id -> id.getName().startsWith("coppice."))
                .forEach(id -> found.add("meter " + id.getName() + " " + id.getType().name().toLowerCase(Locale.ROOT)
                        + id.getTags().stream().map(tag -> " " + tag.getKey()).collect(Collectors.joining())));
    }

    private void addFields(String prefix, JsonNode node) {
        if (node.isArray()) {
            node.forEach(item -> addFields(prefix, item));
            return;
        }
        node.properties().forEach(field -> {
            found.add("field " + prefix + field.getKey());
            if (BY_NAME.contains(field.getKey())) {
                field.getValue().forEach(entry -> addFields(prefix + field.getKey() + ".*.", entry));
            } else {
                addFields(field.getKey().equals("children") ? prefix : prefix + field.getKey() + ".", field.getValue());
            }
        });
    }

    @EnableAutoConfiguration
    @EnableAsync
    static class Application implements AsyncConfigurer {
        /** So that something is not covered. */
        @Override
        public Executor getAsyncExecutor() {
            return Runnable::run;
        }
    }
}
