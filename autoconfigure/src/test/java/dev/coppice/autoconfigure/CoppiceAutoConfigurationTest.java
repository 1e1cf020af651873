package dev.coppice.autoconfigure;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.runner;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.OverloadedException;
import dev.coppice.RootScope;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.autoconfigure.settings.IntegrationSwitches;
import dev.coppice.spring.TaskRuntimeCustomizer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.target.SingletonTargetSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.mock.env.MockEnvironment;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

class CoppiceAutoConfigurationTest {
    @Test
    void suppliesTheRuntimeItsLimitsAndItsExecutors() {
        String[] settings = {"coppice.limits.stock.permits=3", "coppice.scheduler.workers=3", Support.COPPICE_IF_OPEN};
        runner().withPropertyValues(settings).run(context -> {
            TaskRuntime runtime = context.getBean(TaskRuntime.class);
            assertThat(runtime.limit("stock").permits()).isEqualTo(3);
            if (Support.OPENS) {
                assertThat(runtime.snapshot().scheduler().workers()).hasSize(3);
            }
            Map.of("coppiceExecutor", "executor", "coppiceBlockingExecutor", "blocking-executor",
                    "coppiceComputeExecutor", "compute-executor").forEach((bean, name) ->
                    assertThat(context.getBean(bean, ExecutorService.class).submit(Support::path))
                            .succeedsWithin(ofSeconds(30)).isEqualTo(name));
        });
    }

    @Test
    void fleetPermitsThatAheadOfTimeProcessingNeverSawStopStartUp() {
        CoppiceProperties properties =
                Support.bind(new MockEnvironment().withProperty("coppice.limits.stock.fleet-permits", "30"));
        assertThatThrownBy(() -> RuntimeFactory.checkBuiltWithoutAFleet(properties))
                .hasMessageContainingAll("[stock]", "ahead of time");
    }

    @Test
    void backsOffForTheApplicationsOwnBeans() {
        TaskRuntime own = TaskRuntime.builder().build();
        ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();
        runner().withBean("own", TaskRuntime.class, () -> own)
                .withBean("coppiceExecutor", ExecutorService.class, () -> executor)
                .run(context -> {
                    assertThat(context).getBean(TaskRuntime.class).isSameAs(own);
                    assertThat(context).getBean("coppiceExecutor").isSameAs(executor);
                });
    }

    @Test
    void aDecoratedRuntimeServesEveryIntegration() {
        try (App app = App.start(Decorated.class, "coppice.web.max-in-flight=5", "coppice.limits.stock.permits=3")) {
            assertThat(AopUtils.isJdkDynamicProxy(app.bean(TaskRuntime.class))).isTrue();
            assertThat(app.get("/path").body()).isEqualTo("GET /path, async");
            assertThat(app.json("/actuator/runtime").at("/limits/stock/permits").asInt()).isEqualTo(3);
            assertThat(app.get("/actuator/metrics/coppice.roots.ended").statusCode()).isEqualTo(200);
        }
    }

    @RestController
    static class Decorated {
        @Autowired
        AsyncTaskExecutor executor;

        @Bean
        static BeanPostProcessor decorator() {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String name) {
                    return bean instanceof TaskRuntime
                            ? ProxyFactory.getProxy(TaskRuntime.class, new SingletonTargetSource(bean)) : bean;
                }
            };
        }

        @GetMapping("/path")
        String path() throws Exception {
            return Support.path() + ", " + executor.submit(Support::path).get();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onlyAQueueLengthThatWasSetRefusesARequestAfterItsEffect(boolean set) {
        runner().withPropertyValues("coppice.blocking.max-threads=1",
                "coppice.blocking.queue-capacity=" + (set ? "1000" : "")).run(context -> {
            CompletableFuture<Boolean> release = new CompletableFuture<>();
            TaskRuntime runtime = context.getBean(TaskRuntime.class);
            IntStream.rangeClosed(0, 1000).forEach(_ -> runtime.root("job").spawnBlocking(() -> release.get()));
            Throwable refusal = catchThrowable(() -> runtime.rootScope(RootScope.REQUEST, "POST /orders")
                    .afterEffect("a commit").run(scope -> {
                        try {
                            scope.spawnBlocking("mail", () -> true);
                        } finally {
                            release.complete(true);
                        }
                    }));
            assertThat(refusal == null ? null : refusal.getClass()).isEqualTo(set ? OverloadedException.class : null);
        });
    }

    @Test
    void withEveryIntegrationOffOnlyTheRuntimeRemains() {
        String[] off = Stream.of("web", "shutdown", "jdbc", "async", "metrics", "scheduling", "context", "limited",
                "resilience4j", "http-client", "actuator", "grpc", "kafka", "rabbit", "jms", "redis", "tracing",
                "mongo")
                .map(name -> "coppice." + name + ".enabled=off").toArray(String[]::new);
        runner().withPropertyValues(off).run(context -> {
            assertThat(context).hasSingleBean(TaskRuntime.class);
            assertThat(context.getBeanDefinitionNames()).filteredOn(name -> name.startsWith("coppice")).containsOnly(
                    "coppice-" + CoppiceProperties.class.getName(), "coppice-" + IntegrationSwitches.class.getName(),
                    "coppiceBindHandlerAdvisor", "coppiceSheddingSwitch", "coppiceExecutor", "coppiceBlockingExecutor",
                    "coppiceComputeExecutor", "coppiceCoverage", "coppiceUnusedLimits", "coppicePropagation",
                    "coppiceDownstreams");
        });
    }

    @Test
    void startsWithoutAnyOptionalLibrary() {
        runner().withClassLoader(new FilteredClassLoader("io.micrometer", "io.github.resilience4j", "jakarta.servlet",
                        "org.apache.catalina", "org.springframework.boot.actuate", "org.springframework.boot.health"))
                .run(context -> assertThat(context).hasSingleBean(TaskRuntime.class)
                        .doesNotHaveBean("coppiceMeters").doesNotHaveBean("coppiceHealthIndicator"));
    }

    @Test
    void pausedAndRestartedContextsWorkAndLeaveNoThreadBehind() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        runner().run(outer -> runner().run(inner -> {
            inner.pause();
            inner.restart();
            outer.stop();
            outer.start();
            for (TaskRuntime runtime : List.of(inner.getBean(TaskRuntime.class), outer.getBean(TaskRuntime.class))) {
                assertThat(runtime.root("job").timeout(ofHours(1)).spawnBlocking(() -> 1).join()).isOne();
                assertThat(runtime.shutdownToken().isCancelled()).isFalse();
            }
            inner.pause();
        }));
        eventually(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("coppice") && !before.contains(thread)));
    }

    @Test
    void customizersComeAfterThePropertiesAndInTheirOrder() {
        runner().withPropertyValues("coppice.tasks.max-live=10").withUserConfiguration(Customizers.class)
                .run(context -> {
                    TaskRuntime runtime = context.getBean(TaskRuntime.class);
                    assertThat(runtime.snapshot().tasks().maxLive()).isEqualTo(30);
                    assertThat(runtime.limit("own").permits()).isEqualTo(2);
                });
    }

    static class Customizers {
        @Bean
        @Order(2)
        TaskRuntimeCustomizer last() {
            return builder -> builder.maxLiveTasks(30);
        }

        @Bean
        @Order(1)
        TaskRuntimeCustomizer first() {
            return builder -> builder.maxLiveTasks(20).limit("own", 2);
        }
    }
}
