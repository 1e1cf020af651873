package dev.coppice.autoconfigure.async;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.runner;
import static dev.coppice.autoconfigure.Support.waitForever;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.RootScope;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.Support;
import dev.coppice.internal.Engine;
import dev.coppice.internal.tree.TreeContext;
import io.github.resilience4j.timelimiter.TimeLimiter;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.task.SimpleAsyncTaskExecutorCustomizer;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

class AsyncTest {
    private final ApplicationContextRunner virtual =
            runner().withPropertyValues("spring.threads.virtual.enabled=true").withBean(Jobs.class);

    @ParameterizedTest
    @ValueSource(strings = {"cancel", "orTimeout", "TimeLimiter"})
    void givingUpOnTheFutureStopsTheMethodAndItsChildren(String how) {
        virtual.run(context -> {
            TaskRuntime runtime = context.getBean(TaskRuntime.class);
            CompletableFuture<String> child = new CompletableFuture<>();
            CompletableFuture<Object> call = context.getBean(Jobs.class).hang(runtime, child);
            assertThat(child.get()).isEqualTo("Jobs.hang > fan-out > child");
            switch (how) {
                case "cancel" -> call.cancel(false);
                case "orTimeout" -> call.orTimeout(1, TimeUnit.MILLISECONDS);
                default -> TimeLimiter.of(ofMillis(1)).executeCompletionStage(ForkJoinPool.commonPool(), () -> call);
            }
            eventually(() -> runtime.snapshot().tasks().cancelled() == 2);
            assertThat(runtime.snapshot().tasks().unjoinedFailures()).isZero();
        });
    }

    @Test
    void aFailureReachesTheCallerAsItself() {
        virtual.run(context -> assertThatThrownBy(context.getBean(Jobs.class).fail()::get)
                .cause().isInstanceOf(IOException.class));
    }

    @ParameterizedTest
    @CsvSource({"0, auto, Jobs.where", "1, auto, no tree", "2, auto, no tree", "1, force, Jobs.where"})
    void theApplicationsOwnExecutorsMeanWhatTheyDid(int own, String mode, String path) {
        ApplicationContextRunner runner = virtual.withPropertyValues("spring.task.execution.mode=" + mode);
        for (int i = 0; i < own; i++) {
            runner = runner.withBean("own" + i, ThreadPoolTaskExecutor.class);
        }
        runner.run(context -> assertThat(context.getBean(Jobs.class).where().get()).isEqualTo(path));
    }

    @Test
    void aTaskDecoratorStillApplies() {
        List<String> decorated = new CopyOnWriteArrayList<>();
        virtual.withBean(TaskDecorator.class, () -> job -> () -> {
            decorated.add(Support.path());
            job.run();
        }).run(context -> {
            context.getBean(Jobs.class).where().get();
            assertThat(decorated).containsExactly("Jobs.where");
        });
    }

    @Test
    void workThatADecoratorStartsLeavesTheCallsFutureAlone() {
        AtomicReference<Runnable> onNextCall = new AtomicReference<>();
        virtual.withBean(TaskDecorator.class, () -> job -> {
            Optional.ofNullable(onNextCall.getAndSet(null)).ifPresent(Runnable::run);
            return job;
        }).run(context -> {
            TreeContext trees = Engine.of(context.getBean(TaskRuntime.class)).context();
            onNextCall.set(() -> {
                context.getBean("applicationTaskExecutor", Executor.class).execute(() -> {});
                eventually(() -> trees.roots().size() == 0 && trees.background().isIdle());
            });
            assertThat(context.getBean(Jobs.class).where().get()).isEqualTo("Jobs.where");
            assertThat(onNextCall).hasNullValue();
        });
    }

    @Test
    void onPlatformThreadsItIsOptIn() {
        ApplicationContextRunner platform = runner().withBean(Jobs.class);
        platform.run(context -> assertThat(context.getBean(Jobs.class).where().get()).isEqualTo("no tree"));
        platform.withPropertyValues("coppice.async.enabled=true")
                .run(context -> assertThat(context.getBean(Jobs.class).where().get()).isEqualTo("Jobs.where"));
    }

    @ParameterizedTest
    @ValueSource(strings = {
        "spring.task.execution.simple.concurrency-limit=1 "
                + "spring.task.execution.simple.reject-tasks-when-limit-reached=on",
        "spring.threads.virtual.enabled=false coppice.async.enabled=true spring.task.execution.pool.core-size=1 "
                + "spring.task.execution.pool.max-size=1 spring.task.execution.pool.queue-capacity=0",
        "coppice.tasks.max-live=2"})
    void boundsRefuseAndACancelledCallGivesItsPlaceBack(String settings) {
        virtual.withPropertyValues(settings.split(" ")).run(context -> {
            TaskRuntime runtime = context.getBean(TaskRuntime.class);
            Jobs jobs = context.getBean(Jobs.class);
            for (int round = 0; round < 200; round++) {
                CompletableFuture<String> child = new CompletableFuture<>();
                CompletableFuture<Object> first = jobs.hang(runtime, child);
                if (round % 2 == 0) {
                    child.get();
                    assertThatThrownBy(jobs::where).isInstanceOf(RejectedExecutionException.class);
                }
                first.cancel(true);
                eventually(() -> runtime.snapshot().tasks().live() == 0);
            }
        });
    }

    @Test
    void aScheduledRunIsARootNamedAfterItsMethod() {
        virtual.withBean(Ticks.class).run(context -> {
            assertThat(context.getBean(Ticks.class).seen.get()).isEqualTo("Ticks.tick");
            assertThat(context.getBean(TaskRuntime.class).snapshot().roots()).containsKey(RootScope.SCHEDULED);
        });
    }

    @Test
    void asyncStaysOnTheRuntimeBesideAScheduler() {
        virtual.withBean(Ticks.class)
                .run(context -> assertThat(context.getBean(Jobs.class).where().get()).isEqualTo("Jobs.where"));
    }

    @EnableAsync
    static class Jobs {
        @Async
        public CompletableFuture<String> where() {
            return CompletableFuture.completedFuture(Support.path());
        }

        @Async
        public CompletableFuture<String> fail() throws IOException {
            throw new IOException("boom");
        }

        @Async
        public CompletableFuture<Object> hang(TaskRuntime runtime, CompletableFuture<String> child) {
            return CompletableFuture.completedFuture(runtime.scope("fan-out", scope -> scope.spawn("child", () -> {
                child.complete(Support.path());
                return waitForever();
            }).join()));
        }
    }

    @EnableScheduling
    static class Ticks {
        final CompletableFuture<String> seen = new CompletableFuture<>();

        @Scheduled(fixedDelay = 3_600_000)
        void tick() {
            seen.complete(Support.path());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aThreadFactoryOfTheApplicationMakesTheThreadsOfRoots(boolean virtual) {
        CompletableFuture<Throwable> uncaught = new CompletableFuture<>();
        ThreadFactory own = Thread.ofPlatform().name("own")
                .uncaughtExceptionHandler((_, failure) -> uncaught.complete(failure)).factory();
        Support.runner().withPropertyValues("spring.threads.virtual.enabled=" + virtual, "coppice.async.enabled=true")
                .withBean(ThreadPoolTaskExecutorCustomizer.class, () -> pool -> pool.setThreadFactory(own))
                .withBean(SimpleAsyncTaskExecutorCustomizer.class, () -> simple -> {
                    simple.setVirtualThreads(false);
                    simple.setThreadFactory(virtual ? own : null);
                }).run(context -> {
                    AsyncTaskExecutor executor = context.getBean("applicationTaskExecutor", AsyncTaskExecutor.class);
                    assertThat(executor.submit(() -> Thread.currentThread().getName() + " " + Support.path()).get())
                            .isEqualTo("own async");
                    executor.execute(() -> Integer.parseInt("x"));
                    assertThat(uncaught.get()).isInstanceOf(NumberFormatException.class);
                });
    }
}
